import type { RankedSteps } from './ranked-steps';

/** A confusion matrix's cells, in the order 2 × human + model, with 1 for positive. */
export const cellNames = ['trueNegative', 'falsePositive', 'falseNegative', 'truePositive'] as const;
export type CellName = (typeof cellNames)[number];

export const metricNames = ['macroF1', 'positiveF1', 'negativeF1', 'auc'] as const;
export type MetricName = (typeof metricNames)[number];

/** Four cells for each source. */
export type Confusions = Float64Array;

export function f1Scores(
  cells: Confusions,
  source: number,
): Record<'positiveF1' | 'negativeF1' | 'macroF1' | 'steps', number> {
  const [trueNegative, truePositive] = [cells[4 * source], cells[4 * source + 3]];
  const wrong = cells[4 * source + 1] + cells[4 * source + 2];
  const f1 = (right: number): number => (right === 0 ? 0 : (2 * right) / (2 * right + wrong));
  const [positiveF1, negativeF1] = [f1(truePositive), f1(trueNegative)];
  return {
    positiveF1,
    negativeF1,
    macroF1: (positiveF1 + negativeF1) / 2,
    steps: truePositive + trueNegative + wrong,
  };
}

export function pool(cells: Confusions): Confusions {
  const pooled = new Float64Array(4);
  for (let at = 0; at < cells.length; at++) pooled[at % 4] += cells[at];
  return pooled;
}

/** Each source's macro F1, weighted by its steps. */
export function weightedF1(cells: Confusions): number {
  let [total, allSteps] = [0, 0];
  for (let source = 0; 4 * source < cells.length; source++) {
    const { macroF1, steps } = f1Scores(cells, source);
    total += macroF1 * steps;
    allSteps += steps;
  }
  return total / allSteps;
}

/** For each step, its place in `Confusions`. The model says positive at or above the threshold. */
export function cellsOf(steps: RankedSteps, thresholdOf: (question: number) => number): Uint32Array {
  const { score, source, positive, question } = steps;
  return question.map((own, at) => 4 * source[at] + 2 * positive[at] + Number(score[at] >= thresholdOf(own)));
}

export interface Tally {
  cells: Confusions;
  /** For each source, and then for all steps. NaN where a class is missing. */
  auc: number[];
}

/**
 * Counts each step as often as its question was drawn. AUC is the chance that a positive step outscores a
 * negative one, with half for a tie.
 */
export function tally(steps: RankedSteps, cellOfStep: Uint32Array, timesDrawn: Uint32Array): Tally {
  const { score, question, positive, source } = steps;
  const all = steps.sources.length;
  const cells = new Float64Array(4 * all);
  const negatives = new Float64Array(all + 1);
  // Each pair is counted twice: before its run of equal scores is added to the negatives, and after.
  const wins = new Float64Array(all + 1);
  let [allNegatives, allWins] = [0, 0];
  for (let from = 0, to = 1; from < score.length; from = to++) {
    while (to < score.length && score[to] === score[from]) to++;
    const before = allNegatives;
    let positives = 0;
    for (let at = from; at < to; at++) {
      const times = timesDrawn[question[at]];
      cells[cellOfStep[at]] += times;
      positives += times * positive[at];
      wins[source[at]] += times * positive[at] * negatives[source[at]];
    }
    for (let at = from; at < to; at++) {
      const times = timesDrawn[question[at]] * (1 - positive[at]);
      negatives[source[at]] += times;
      allNegatives += times;
    }
    for (let at = from; at < to; at++)
      wins[source[at]] += timesDrawn[question[at]] * positive[at] * negatives[source[at]];
    allWins += positives * (before + allNegatives);
  }
  [wins[all], negatives[all]] = [allWins, allNegatives];
  const everyCell = [...cells, ...pool(cells)];
  const auc = Array.from(
    wins,
    (won, at) => won / 2 / negatives[at] / (everyCell[4 * at + 2] + everyCell[4 * at + 3]),
  );
  return { cells, auc };
}

export interface CalibrationBin {
  from: number;
  to: number;
  steps: number;
  meanScore: number;
  positiveShare: number;
}

export interface Calibration {
  /** Tenths of the score. Empty ones are left out. */
  bins: CalibrationBin[];
  /** The expected calibration error: the mean gap between score and share over the bins, by their steps. */
  error: number;
  brier: number;
}

const binCount = 10;

export function binOf(score: number): number {
  return Math.max(0, Math.min(binCount - 1, Math.floor(score * binCount)));
}

export function calibrationOf({ score, positive }: RankedSteps): Calibration {
  const sums = Array.from({ length: binCount }, () => ({ steps: 0, score: 0, positives: 0 }));
  let squares = 0;
  score.forEach((value, at) => {
    const bin = sums[binOf(value)];
    bin.steps++;
    bin.score += value;
    bin.positives += positive[at];
    squares += (value - positive[at]) ** 2;
  });
  const bins = sums.map(({ steps, ...bin }, at) => ({
    ...{ from: at / binCount, to: (at + 1) / binCount, steps },
    ...{ meanScore: bin.score / steps, positiveShare: bin.positives / steps },
  }));
  return {
    bins: bins.filter((bin) => bin.steps > 0),
    error: sums.reduce((total, bin) => total + Math.abs(bin.score - bin.positives), 0) / score.length,
    brier: squares / score.length,
  };
}
