import type { Estimate } from '../beta';
import type { McScore, StepLabel } from '../rollout';
import { combineShares, weightedShare, type Outcome } from './shares';
import { lowStrata, strata } from './strata';

/** A step that an Estimate queue served. It has no label where it was skipped. */
export interface Observation {
  mc: McScore;
  stratum: number;
  question: string;
  label?: StepLabel;
}

/** A share of steps: which strata it is over, and which labels count towards it. */
export interface Measure {
  among: readonly number[];
  counts: (observation: Observation) => boolean;
}

const everyStratum = strata.map((_, stratum) => stratum);
const isNegative = ({ label }: Observation): boolean => label === -1;

export const measureTitles = {
  wrongLowMc: 'Low-MC positives that are wrong',
  wrongPositives: 'MC positives that are wrong',
  rightZeros: 'MC zeros that humans call correct',
  mislabelled: 'Steps whose MC label is wrong',
  negative: 'Steps that are wrong',
  neutral: 'Steps that are neutral',
} as const;
export type MeasureName = keyof typeof measureTitles;

export function eachMeasure<Value>(
  lowMcCutoff: number,
  valueOf: (measure: Measure) => Value,
): Record<MeasureName, Value> {
  return {
    wrongLowMc: valueOf({ among: lowStrata(lowMcCutoff), counts: isNegative }),
    wrongPositives: valueOf({ among: everyStratum.slice(1), counts: isNegative }),
    rightZeros: valueOf({ among: [0], counts: ({ label }) => label === 1 }),
    mislabelled: valueOf({
      among: everyStratum,
      counts: ({ stratum, label }) => label === (stratum === 0 ? 1 : -1),
    }),
    negative: valueOf({ among: everyStratum, counts: isNegative }),
    neutral: valueOf({ among: everyStratum, counts: ({ label }) => label === 0 }),
  };
}

export function outcomesOf(
  sample: readonly Observation[],
  counts: Measure['counts'],
  stratum?: number,
): Outcome[] {
  return sample
    .filter((each) => each.label !== undefined && (stratum === undefined || each.stratum === stratum))
    .map((each) => ({ hit: Number(counts(each)), question: each.question }));
}

/** The share with one label, among steps that all had the same chance of being drawn. */
export function labelShare(sample: readonly Observation[], label: StepLabel): Estimate | undefined {
  return combineShares([{ weight: 1, outcomes: outcomesOf(sample, (each) => each.label === label) }]);
}

/**
 * Weights come from the labels that there are, not from the planned sample: a queue is served in random order,
 * so the labelled steps of a stratum are a simple random sample of it however far the queue has come.
 */
export function estimateShare(
  sample: readonly Observation[],
  population: readonly number[],
  { among, counts }: Measure,
): Estimate | undefined {
  return weightedShare(
    among.map((stratum) => ({ steps: population[stratum], outcomes: outcomesOf(sample, counts, stratum) })),
  );
}

/** The strata that hold steps but no label, and so keep a figure back. */
export function emptyStrata(
  sample: readonly Observation[],
  population: readonly number[],
  among: readonly number[],
): string[] {
  const isEmpty = (stratum: number): boolean =>
    population[stratum] > 0 && !sample.some((each) => each.stratum === stratum && each.label !== undefined);
  return among.filter(isEmpty).map((stratum) => strata[stratum].name);
}
