import { binomialInterval } from './beta';
import type { Tally } from './continuations';

/** The interval is looked at after each round of this many continuations. */
export const roundSize = 16;

export interface StoppingRule {
  threshold: number;
  /** The most continuations that a step gets. */
  continuations: number;
}

/** Where the rate of success is known to lie. Each look could mislead, so the 5 % is shared among the rounds. */
export function sideOfThreshold(
  { correct, total }: Tally,
  { threshold, continuations }: StoppingRule,
): 'above' | 'below' | 'open' {
  if (total === 0) return 'open';
  const { low, high } = binomialInterval(correct, total, 1 - 0.05 / Math.ceil(continuations / roundSize));
  return low > threshold ? 'above' : high < threshold ? 'below' : 'open';
}

/** How many continuations to sample next, or 0 where the step is done. A round that was stopped is finished first. */
export function nextRound(tally: Tally, rule: StoppingRule): number {
  const begun = tally.total % roundSize;
  if (begun === 0 && sideOfThreshold(tally, rule) !== 'open') return 0;
  return Math.max(0, Math.min(roundSize - begun, rule.continuations - tally.total));
}
