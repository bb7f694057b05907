import { questionKey, rolloutId } from '../../corpus/identity';
import type { Job } from '../../domain/job';
import type { QueueItem } from '../../domain/review/queue';
import type { McScore, RolloutId } from '../../domain/rollout';
import type { Dataset } from '../dataset';

/** Where a new queue's rollouts were found, so that it opens before every row has been identified. */
const drawnRows = (): Map<RolloutId, number> => new Map();

/** Names a measured step by its rollout's content, as a queue stores it. */
export function itemAt(dataset: Dataset, index: number): QueueItem & { question: string } {
  const { corpus } = dataset;
  const row = corpus.rowOfStep(index);
  const content = corpus.read(row);
  const question = questionKey(content);
  const rollout = rolloutId(content, question);
  dataset.derived(drawnRows).set(rollout, row);
  const step = index - corpus.stepStart[row];
  return { rollout, step, mc: content.steps[step].mc as McScore, question };
}

/** A row with the item's text, as far as is known without waiting. */
export function rowToShow(dataset: Dataset, { rollout }: QueueItem): number | undefined {
  return dataset.derived(drawnRows).get(rollout) ?? dataset.contentIfReady?.ids.rowsOf(rollout).at(0);
}

/**
 * The row of each item. Copies of a rollout may differ in their scores, their source and whether a subset keeps
 * them. Each copy with the item's score was as likely to be drawn, so the item's random position chooses one.
 */
export async function rowsOfItems(
  dataset: Dataset,
  items: readonly QueueItem[],
  job: Job,
): Promise<(number | undefined)[]> {
  if (items.length === 0) return [];
  const { corpus } = dataset;
  const { ids } = await dataset.content(job);
  return items.map(({ rollout, step, mc }, position) => {
    const copies = ids
      .rowsOf(rollout)
      .filter((row) => corpus.measuredMc(corpus.stepStart[row] + step) === mc.score);
    return copies[position % copies.length];
  });
}
