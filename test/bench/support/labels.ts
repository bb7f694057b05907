// Synthetic labels and scores, in the files that users bring.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { openDataset } from '../../../extension/app/dataset';
import { queueOf } from '../../../extension/app/evalset/vote-file';
import { startEstimate } from '../../../extension/app/review/estimate-queue';
import { queueAction, queueItemAt } from '../../../extension/app/review/queue-items';
import { Workbench } from '../../../extension/app/workbench';
import { unwatchedJob } from '../../../extension/domain/job';
import { seededRandom } from '../../../extension/domain/random';
import { defaultSettings } from '../../../extension/manifest';
import { scratchFolder, timeCli } from './measure';

type Listed = { id: string; steps: number };

const labelAt = (at: number) => ([1, 1, 1, 0, -1] as const)[at % 5];

function jsonLinesFile(rows: object[]) {
  const path = join(scratchFolder(), 'synthetic.jsonl');
  writeFileSync(path, rows.map((row) => JSON.stringify(row)).join('\n'));
  return path;
}

function eventsOn(rollouts: Listed[], annotator: string, queue?: string) {
  return rollouts
    .flatMap(({ id, steps }) => Array.from({ length: steps }, (_, step) => ({ rollout: id, step })))
    .map((step, at) => ({
      ...step,
      ...{ label: labelAt(at), annotator, queue },
      time: new Date(Date.UTC(2026, 0, 1) + at * 1000).toISOString(),
    }));
}

/** Enough of a corpus's first rollouts to hold `steps` steps. */
async function firstRollouts(corpusFolder: string, steps: number, cache?: string): Promise<Listed[]> {
  const limit = `${Math.ceil(steps / 3)}`;
  const { stdout } = await timeCli(['list', corpusFolder, '--json', '--limit', limit], { cache });
  return JSON.parse(stdout).rollouts;
}

/** `count` label events on the first rollouts of a corpus, as `labels export` writes them. */
export async function labelEventFile(corpusFolder: string, count: number, annotator: string, cache?: string) {
  return jsonLinesFile(eventsOn(await firstRollouts(corpusFolder, count, cache), annotator).slice(0, count));
}

/** Random scores for at least `steps` steps of the first rollouts, as `score --out` writes them. */
export async function scoreFile(corpusFolder: string, steps: number, cache?: string) {
  const random = seededRandom(0);
  const set = { key: 'synthetic', name: 'synthetic', kind: 'model' };
  const rollouts = await firstRollouts(corpusFolder, steps, cache);
  return jsonLinesFile(
    rollouts.map(({ id, steps: length }) => ({
      ...{ formatVersion: 1, rollout: id, set },
      scores: Array.from({ length }, random),
    })),
  );
}

/** What each annotator of an eval set sends back. All label all of it, and differ on one step in ten. */
export function returnFiles(setFolder: string) {
  const { set, rollouts, options } = JSON.parse(readFileSync(join(setFolder, 'plan.json'), 'utf8'));
  return options.annotators.map((name: string, place: number) =>
    jsonLinesFile(
      eventsOn(rollouts, name, queueOf(set)).map((event, at) =>
        place === 0 && at % 10 === 0 ? { ...event, label: -1 } : event,
      ),
    ),
  );
}

/** Only the editor starts a queue, so this goes through the core. */
export async function labelAnEstimate(corpusFolder: string, { cwd, cache }: Record<string, string>) {
  process.env.PRM_LENS_CACHE = cache;
  const workbench = new Workbench(cwd, { ...defaultSettings, annotator: 'annotator-a' });
  const dataset = await openDataset(workbench, [corpusFolder], unwatchedJob);
  await dataset.content(unwatchedJob);
  const queue = await startEstimate(dataset, { size: 500, seed: 0 }, unwatchedJob);
  for (const position of queue.items.keys()) {
    const { view, step } = queueItemAt(dataset, queue, position)!;
    workbench.project.labels.record(
      queueAction(dataset, queue, view.id, [{ step, label: labelAt(position) }]),
    );
  }
  workbench.project.close();
}
