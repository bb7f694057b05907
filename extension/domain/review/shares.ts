import { jeffreysInterval, studentLimit, type Estimate } from '../beta';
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

export const meanHit = (outcomes: readonly Outcome[]): number =>
  sum(outcomes.map(({ hit }) => hit)) / outcomes.length;

/**
 * The variance of the weighted sum by a jackknife that leaves out one group of steps at a time, and how many
 * groups of equal weight the sample is worth.
 */
function jackknife(
  terms: readonly Term[],
  groupOf: (outcome: Outcome) => unknown,
): { variance: number; groups: number } {
  const totals = new Map<unknown, { shift: number; weight: number }>();
  for (const { weight, outcomes } of terms) {
    const share = meanHit(outcomes);
    const groups = new Map<unknown, Outcome[]>();
    for (const outcome of outcomes)
      groups.set(groupOf(outcome), [...(groups.get(groupOf(outcome)) ?? []), outcome]);
    for (const [group, members] of groups) {
      const total = totals.get(group) ?? { shift: 0, weight: 0 };
      total.shift +=
        (weight * members.length * (meanHit(members) - share)) / (outcomes.length - members.length || 1);
      total.weight += (Math.abs(weight) * members.length) / outcomes.length;
      totals.set(group, total);
    }
  }
  const weights = [...totals.values()].map(({ weight }) => weight);
  return {
    variance: sum([...totals.values()].map(({ shift }) => shift ** 2)),
    groups: sum(weights) ** 2 / sum(weights.map((weight) => weight ** 2)),
  };
}

/** By how much steps of one question, being alike, shrink the effective sample. It is 1 where no two share one. */
function designEffect(terms: readonly Term[]): number {
  const steps = jackknife(terms, (outcome) => outcome);
  const questions = jackknife(terms, ({ question }) => question);
  // With no variation to go by, a question counts as one step.
  const most = steps.groups / questions.groups;
  if (questions.variance === 0) return most;
  // Korn and Graubard's allowance for a variance that rests on few questions.
  const fewer =
    (studentLimit(Math.max(1, questions.groups - 1)) / studentLimit(Math.max(1, steps.groups - 1))) ** 2;
  return Math.max(1, Math.min(most, (questions.variance / steps.variance) * fewer));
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
