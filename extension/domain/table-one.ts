import { formatCount, formatPercent } from './wording';

/** The statistics of the paper's Table 1. A ratio or mean of nothing is null. */
export interface TableOne {
  rollouts: number;
  steps: number;
  /** Of the steps that have a score or a label, the share that are negative. */
  errorStepRatio: number | null;
  /** Of the rollouts that have such a step, the share with both a positive and a negative one. */
  mixedRatio: number | null;
  meanMc: number | null;
  /** Null also while the words are still being counted. */
  wordsPerStep: number | null;
  mixed: number;
  allPositive: number;
  allNegative: number;
}

const fixed = (value: number | null, digits: number): string => value?.toFixed(digits) ?? '–';

export const tableOneColumns: { key: keyof TableOne; title: string; text: (row: TableOne) => string }[] = [
  { key: 'rollouts', title: 'Rollouts', text: (row) => formatCount(row.rollouts) },
  { key: 'steps', title: 'Steps', text: (row) => formatCount(row.steps) },
  { key: 'wordsPerStep', title: 'Words a step', text: (row) => fixed(row.wordsPerStep, 1) },
  { key: 'errorStepRatio', title: 'Error steps', text: (row) => formatPercent(row.errorStepRatio ?? NaN, 2) },
  { key: 'mixedRatio', title: 'Mixed rollouts', text: (row) => formatPercent(row.mixedRatio ?? NaN, 2) },
  { key: 'meanMc', title: 'Mean MC', text: (row) => fixed(row.meanMc, 4) },
];
