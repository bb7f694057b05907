import { jeffreysInterval, type Estimate } from '../beta';
import { sum } from './strata';

/** One sampled step: 1 where it counts towards the share, else 0. */
export interface Outcome {
  hit: number;
  question: string;
}

/** A simple random sample of one part of the population, and what that part's share is multiplied by. */
export interface Term {
  weight: number;
  outcomes: readonly Outcome[];
}

const meanHit = (outcomes: readonly Outcome[]): number =>
  sum(outcomes.map(({ hit }) => hit)) / outcomes.length;

/** By how much steps of one question, being alike, raise the variance. It is never taken to be below 1. */
function designEffect(terms: readonly Term[]): number {
  const byQuestion = new Map<string, number>();
  let independent = 0;
  let steps = 0;
  for (const { weight, outcomes } of terms) {
    const share = meanHit(outcomes);
    for (const { hit, question } of outcomes) {
      const residual = (weight * (hit - share)) / outcomes.length;
      byQuestion.set(question, (byQuestion.get(question) ?? 0) + residual);
      independent += residual ** 2;
      steps++;
    }
  }
  // With no variation to go by, a question counts as one step.
  if (independent === 0) return steps / byQuestion.size;
  return Math.max(1, sum([...byQuestion.values()].map((residual) => residual ** 2)) / independent);
}

/**
 * Σ weight × share. Each share gets a Jeffreys interval at its effective sample size, and the distances to those
 * limits add in squares (Zou and Donner's MOVER). Unlike a bootstrap, this keeps its width where no error was seen.
 * There is no figure while a part that matters has no sample.
 */
export function combineShares(allTerms: readonly Term[]): Estimate | undefined {
  const terms = allTerms.filter(({ weight }) => weight !== 0);
  if (terms.length === 0 || terms.some(({ outcomes }) => outcomes.length === 0)) return undefined;
  const effect = designEffect(terms);
  let [value, below, above] = [0, 0, 0];
  for (const { weight, outcomes } of terms) {
    const share = meanHit(outcomes);
    const size = outcomes.length / effect;
    const { low, high } = jeffreysInterval(share * size, size);
    const [down, up] = weight > 0 ? [share - low, high - share] : [high - share, share - low];
    value += weight * share;
    below += (weight * down) ** 2;
    above += (weight * up) ** 2;
  }
  return { value, low: value - Math.sqrt(below), high: value + Math.sqrt(above) };
}

/** The share over several strata. Each sampled step stands for its stratum's steps ÷ its stratum's sample. */
export function weightedShare(
  parts: readonly { steps: number; outcomes: readonly Outcome[] }[],
): Estimate | undefined {
  const total = sum(parts.map(({ steps }) => steps));
  if (total === 0) return undefined;
  return combineShares(parts.map(({ steps, outcomes }) => ({ weight: steps / total, outcomes })));
}
