import { setImmediate as nextTurn } from 'node:timers/promises';
import { UserError } from '../../domain/errors';
import type { Job } from '../../domain/job';
import { sortRowsByKey } from '../../domain/ordering';
import { seededRandom, shuffle } from '../../domain/random';
import type { HuntQueue } from '../../domain/review/queue';
import type { Dataset } from '../dataset';
import { evaluateFilter } from '../filter/evaluate';
import { maskOf } from '../filter/mask';
import { priorOf, requireMc } from './stratum-counts';
import { newQueueHead, saveQueue } from './queue-files';
import { itemAt } from './queue-rows';
import { findSuspects } from './suspicion';

async function matching(
  dataset: Dataset,
  steps: Uint32Array,
  filter: string,
  job: Job,
): Promise<Uint32Array> {
  if (filter.trim() === '') return steps;
  const { corpus } = dataset;
  const matches = await evaluateFilter(dataset, filter, job);
  const rows = maskOf(corpus, 'row', matches.rows).bits;
  return steps.filter((step) => matches.steps?.[step] ?? rows[corpus.rowOfStep(step)]);
}

/** The most suspicious steps that the annotator has neither labelled nor skipped. */
export async function startHunt(
  dataset: Dataset,
  { size, filter }: { size: number; filter: string },
  job: Job,
): Promise<HuntQueue> {
  const { workbench } = dataset;
  requireMc(dataset);
  const { steps, suspicionOf, model } = await findSuspects(dataset, job);
  // Without a model every 1/16 ties, and file order would fill the queue from the first source.
  const candidates = shuffle(await matching(dataset, steps, filter, job), seededRandom(0));
  const ranked = sortRowsByKey(
    candidates.map((_, at) => at),
    (at) => suspicionOf(candidates[at]),
  );

  const items = new Map<string, HuntQueue['items'][number]>();
  const marks = workbench.project.labels.all();
  for (let rank = 0; rank < ranked.length && items.size < size; rank++) {
    const index = candidates[ranked[rank]];
    const { rollout, step, mc } = itemAt(dataset, index);
    const done = marks
      .get(rollout)
      ?.some(
        (mark) =>
          mark.annotator === workbench.annotator &&
          (mark.skip || (mark.step === step && mark.label !== null)),
      );
    const score = model?.score[index] ?? NaN;
    const key = `${rollout} ${step}`;
    if (!done && !items.has(key))
      items.set(key, { rollout, step, mc, model: Number.isNaN(score) ? undefined : score });
    if (rank % 250 === 249) await nextTurn();
    job.signal.throwIfAborted();
  }
  if (items.size === 0) {
    const where = filter.trim() === '' ? 'in this data set' : 'that matches the filter';
    throw new UserError(
      ranked.length > 0
        ? `You have labelled or skipped every low-MC positive ${where}.`
        : `There is no low-MC positive ${where}. The setting prmLens.lowMcCutoff says how low counts as low.`,
    );
  }
  const queue: HuntQueue = {
    ...newQueueHead(dataset, 'hunt'),
    filter,
    prior: priorOf(workbench),
    model: model && { name: model.name, threshold: model.threshold },
    items: [...items.values()],
  };
  await saveQueue(workbench, queue);
  return queue;
}
