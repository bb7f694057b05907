import type { ScoreResult } from './score-set';
import { plural } from './wording';

// A rollout's id holds its images' paths and not their bytes, so one set may have several results for it.

export const staleScoreCause = 'Its image is not the one that was scored. Score it again.';

/** Only two known digests can show that a result is of other images. */
export function fitsImages({ imageDigest }: ScoreResult, current: string | undefined): boolean {
  return imageDigest === undefined || current === undefined || imageDigest === current;
}

/**
 * Which of a rollout's earlier results a new one replaces, or undefined if it is not to be kept. An error never
 * replaces a score, nor does a score without a digest replace one with it, so files can be merged in any order.
 */
export function replacedBy<Result extends ScoreResult>(
  result: ScoreResult,
  earlier: Result[],
): Result[] | undefined {
  const same = earlier.filter((old) => fitsImages(old, result.imageDigest));
  const saysLess = (old: Result): boolean =>
    !!old.scores && (!result.scores || (!!old.imageDigest && !result.imageDigest));
  return same.some(saysLess) ? undefined : same;
}

/** Of a rollout's results, oldest first, the one for its images as they are now. */
export function currentResult<Result extends ScoreResult>(
  results: Result[] | undefined,
  imageDigest?: string,
): Result | undefined {
  const fitting = results?.filter((result) => fitsImages(result, imageDigest));
  return fitting?.findLast(({ scores }) => scores) ?? fitting?.at(-1);
}

/** Whether the rollout has scores, but only for other images. */
export function isStale(results: ScoreResult[] | undefined, imageDigest: string | undefined): boolean {
  return !!results?.some(({ scores }) => scores) && !currentResult(results, imageDigest);
}

export function describeStale(rollouts: number, setName: string): string {
  return `${setName} scored ${plural(rollouts, 'rollout')} with other images than are found now, so those scores were not used. Score again, or name the folder of the images that were scored.`;
}
