import type { Random } from '../../extension/domain/random';
import { between, type SampleStep } from './problem';

export const continuations = 16;

/**
 * Plausible counts of continuations that reach the reference answer; `undefined` is a step never sampled.
 * A lucky rollout keeps a success or two after its first error, which labels wrong steps positive. In a hard
 * one even right steps rarely succeed, so that not every low-MC positive is a wrong label.
 */
export function simulateCounts(
  steps: SampleStep[],
  { lucky, hard, earlyStop }: { lucky: boolean; hard: boolean; earlyStop: boolean },
  random: Random,
): (number | undefined)[] {
  const firstError = steps.findIndex(({ correct }) => !correct);
  const last = steps.length - 1;
  const counts = steps.map((_, at) => {
    if (firstError >= 0 && at >= firstError) {
      return lucky && at < Math.min(last, firstError + 2) ? between(random, 1, 2) : 0;
    }
    if (firstError < 0 && at >= last - 1) return continuations;
    if (hard) return between(random, 1, 2) + at * 3;
    return Math.min(continuations, between(random, 9, 13) + at);
  });
  const firstZero = counts.indexOf(0);
  return counts.map((count, at) => (earlyStop && firstZero >= 0 && at > firstZero ? undefined : count));
}

/** Stands in for a reward model that is right about nineteen steps in twenty. */
export function simulateScore({ correct }: SampleStep, random: Random): number {
  const doubt = random() < 0.05 ? 0.52 + random() * 0.15 : 0.02 + random() ** 2 * 0.3;
  return Number((correct ? 1 - doubt : doubt).toFixed(3));
}
