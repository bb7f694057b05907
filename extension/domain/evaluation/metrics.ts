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
