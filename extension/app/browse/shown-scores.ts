import { rolloutId } from '../../corpus/identity';
import type { Job } from '../../domain/job';
import type { RolloutId } from '../../domain/rollout';
import { currentResult, isStale, staleScoreCause } from '../../domain/score-results';
import type { ScoreOutcome, ScoreSet } from '../../domain/score-set';
import type { Dataset } from '../dataset';
import { unlessProjectFails } from '../project-failure';

/** Looks at the images of rows that are about to be shown, so that `shownScores` knows whether they have changed. */
export async function checkShownImages(dataset: Dataset, rows: Iterable<number>, job: Job): Promise<void> {
  const { corpus, workbench, options } = dataset;
  const book = workbench.project.scores;
  if (options.blind || !unlessProjectFails(() => book.sets())?.length) return;
  const scoredWithImages = (row: number): boolean =>
    book
      .scoresOf(dataset.contentIfReady?.ids.at(row) ?? rolloutId(corpus.read(row)))
      .some(({ results }) => results.some(({ imageDigest }) => imageDigest));
  const { imageDigests } = dataset;
  const { changes } = imageDigests;
  await imageDigests.check(unlessProjectFails(() => [...rows].filter(scoredWithImages)) ?? [], job);
  if (imageDigests.changes !== changes) workbench.notify('scores');
}

/** What each set says of a row. Scores of other images give way to a cause. */
export function shownScores(
  { workbench, imageDigests }: Dataset,
  row: number,
  id: RolloutId,
): ({ set: ScoreSet } & ScoreOutcome)[] {
  const digest = imageDigests.of(row);
  return workbench.project.scores
    .scoresOf(id)
    .flatMap(({ set, results }): ({ set: ScoreSet } & ScoreOutcome)[] => {
      const result = currentResult(results, digest);
      if (result) return [result.scores ? { set, scores: result.scores } : { set, error: result.error }];
      return isStale(results, digest) ? [{ set, error: staleScoreCause }] : [];
    });
}
