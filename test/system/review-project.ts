import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { openDataset } from '../../extension/app/dataset';
import { marksInQueue, queueAction, queueItemAt } from '../../extension/app/review/queue-items';
import { Workbench } from '../../extension/app/workbench';
import { unwatchedJob } from '../../extension/domain/job';
import { defaultSettings } from '../../extension/manifest';
import { tempFolder, toJsonLines } from '../support/temp';

export const job = unwatchedJob;

/** A synthetic rollout. A step's text says what an annotator is to call it, and `null` is a step never sampled. */
export function rawRow(
  name: string,
  counts: (number | null)[],
  wrong: (step: number) => boolean = () => false,
) {
  return {
    image: `${name}.png`,
    question: `Question ${name}`,
    answer: '1',
    steps_with_score: counts.map((k, step) => ({
      step: `${name} step ${step} is ${wrong(step) ? 'wrong' : 'right'}`,
      score: (k ?? 0) / 16,
      num_mc_correct: k ?? 0,
      num_mc_total: k === null ? 0 : 16,
    })),
  };
}

export async function openAs(folder: string, annotator = 'annotator-a', data = 'data') {
  const workbench = new Workbench(folder, { ...defaultSettings, annotator });
  onTestFinished(() => workbench.project.close());
  const dataset = await openDataset(workbench, [join(folder, data)], job);
  await dataset.content(job);
  return dataset;
}

export async function projectWith(sources: Record<string, unknown[]>) {
  const files = Object.entries(sources).map(([name, rows]) => [`data/${name}.jsonl`, toJsonLines(rows)]);
  const folder = tempFolder(Object.fromEntries(files));
  return { folder, dataset: await openAs(folder) };
}

export function answerInQueue(dataset, queue, rollout, edits) {
  dataset.workbench.project.labels.record(queueAction(dataset, queue, rollout, edits));
  return marksInQueue(dataset, queue, rollout);
}

/** Labels a queue's steps as their text says, or all alike. */
export function labelQueue(dataset, queue, { from = 0, to = queue.items.length, label = undefined } = {}) {
  for (let position = from; position < to; position++) {
    const { view, step } = queueItemAt(dataset, queue, position);
    answerInQueue(dataset, queue, view.id, [
      { step, label: label ?? (view.steps[step].text.endsWith('wrong') ? -1 : 1) },
    ]);
  }
}
