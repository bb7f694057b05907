import { betaCdf } from '../beta';
import { formatMc } from '../mc';
import type { McScore } from '../rollout';
import { formatPercent } from '../wording';

/** A Beta(a, b) prior on a step's success rate, and the rate τ below which a positive step is a pseudo-positive. */
export interface Prior {
  a: number;
  b: number;
  tau: number;
}

/** What N is taken to be where a file gives a score without its counts. */
export const usualTrials = 16;

export function describePrior({ a, b, tau }: Prior): string {
  return `Beta(${a}, ${b}) prior, τ = ${tau}`;
}

/** η(k) = P(r < τ | k of N) = I_τ(a + k, b + N − k). */
export function pseudoPositive(score: number, trials: number, { a, b, tau }: Prior): number {
  const successes = Math.min(1, Math.max(0, score)) * trials;
  return betaCdf(tau, a + successes, b + trials - successes);
}

export function logOdds(probability: number, margin = 1e-12): number {
  const bounded = Math.min(1 - margin, Math.max(margin, probability));
  return Math.log(bounded / (1 - bounded));
}

/**
 * What a model adds to the log-odds of η: above 0 where it calls the step negative, and 0 where it has no score.
 * The sum ranks steps and is no probability, since a model shares the errors of the labels that it learned from.
 */
export function modelDoubt(model: number, threshold: number): number {
  return Number.isNaN(model) ? 0 : logOdds(threshold, 1e-3) - logOdds(model, 1e-3);
}

/** Why a Hunt holds a step. */
export function suspicionReasons(
  mc: McScore,
  prior: Prior,
  model?: { name: string; score: number; threshold: number },
): string[] {
  const eta = formatPercent(pseudoPositive(mc.score, mc.total ?? usualTrials, prior), 0);
  const assumed = mc.total === undefined ? `, N taken as ${usualTrials}` : '';
  const reasons = [
    `MC ${formatMc(mc)}: pseudo-positive probability ${eta} (${describePrior(prior)}${assumed}).`,
  ];
  if (!model) return reasons;
  const verdict = model.score < model.threshold ? 'disagrees with MC' : 'agrees with MC';
  return [...reasons, `${model.name} scored it ${model.score.toFixed(2)}, which ${verdict}.`];
}
