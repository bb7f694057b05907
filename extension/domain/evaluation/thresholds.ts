import { UserError } from '../errors';
import { seededRandom, shuffle } from '../random';
import { f1Scores, pool, weightedF1, type Confusions } from './metrics';
import type { RankedSteps } from './ranked-steps';

/** A number is a fixed threshold. */
export type ThresholdRule = number | 'cross-validated' | 'tuned-on-test';

export interface Threshold {
  kind: 'fixed' | 'cross-validated' | 'tuned-on-test';
  /** One value, or one for each fold. */
  values: number[];
}

const folds = 5;
const everyQuestion = (): boolean => true;

/** Visits the confusions at each of some ascending thresholds, in one pass over the steps. */
function sweep(
  { score, source, positive, question, sources }: RankedSteps,
  thresholds: readonly number[],
  includes: (question: number) => boolean,
  visit: (threshold: number, cells: Confusions) => void,
): void {
  const cells = new Float64Array(4 * sources.length);
  const negativeCell = (at: number): number => 4 * source[at] + 2 * positive[at];
  for (let at = 0; at < score.length; at++) if (includes(question[at])) cells[negativeCell(at) + 1]++;
  let at = 0;
  for (const threshold of thresholds) {
    for (; at < score.length && score[at] < threshold; at++) {
      if (!includes(question[at])) continue;
      cells[negativeCell(at) + 1]--;
      cells[negativeCell(at)]++;
    }
    visit(threshold, cells);
  }
}

/** As Python's `round(score, 4)`, which takes a tie to the even digit. Half-precision scores do tie. */
function roundToFourPlaces(score: number): number {
  const scaled = score * 1e4;
  return (Math.abs(scaled % 1) === 0.5 ? 2 * Math.round(scaled / 2) : Math.round(scaled)) / 1e4;
}

/**
 * The lowest threshold with the best weighted F1. The candidates are the BIS evaluator's, so that a figure tuned
 * on test compares with the paper's: the distinct scores at four places, and of n > 1,000 every ⌊n / 1,000⌋th.
 */
function tune(steps: RankedSteps, includes: (question: number) => boolean): number {
  const distinct = new Set<number>();
  steps.score.forEach((score, at) => includes(steps.question[at]) && distinct.add(roundToFourPlaces(score)));
  const stride = Math.max(1, Math.floor(distinct.size / 1000));
  const candidates = [...distinct].filter((_, at) => at % stride === 0);
  let best = { threshold: NaN, f1: -1 };
  sweep(steps, candidates, includes, (threshold, cells) => {
    const f1 = weightedF1(cells);
    if (f1 > best.f1) best = { threshold, f1 };
  });
  return best.threshold;
}

/** Under cross-validation, each question is judged at the threshold that was tuned on the other folds. */
export function chooseThreshold(
  steps: RankedSteps,
  rule: ThresholdRule,
  seed: number,
): { threshold: Threshold; of: (question: number) => number } {
  if (rule !== 'cross-validated') {
    const value = rule === 'tuned-on-test' ? tune(steps, everyQuestion) : rule;
    return {
      threshold: { kind: rule === 'tuned-on-test' ? rule : 'fixed', values: [value] },
      of: () => value,
    };
  }
  if (steps.questions < 2)
    throw new UserError('Cross-validation needs labels on at least two questions. Use a fixed threshold.');
  const foldOf = shuffle(
    new Uint8Array(steps.questions).map((_, question) => question % folds),
    seededRandom(seed),
  );
  const values = Array.from({ length: Math.min(folds, steps.questions) }, (_, fold) =>
    tune(steps, (question) => foldOf[question] !== fold),
  );
  return { threshold: { kind: rule, values }, of: (question) => values[foldOf[question]] };
}

export interface CurvePoint {
  threshold: number;
  weightedF1: number;
  pooledF1: number;
  positiveF1: number;
  negativeF1: number;
}

export function f1Curve(steps: RankedSteps): CurvePoint[] {
  const points: CurvePoint[] = [];
  const hundredths = Array.from({ length: 101 }, (_, at) => at / 100);
  sweep(steps, hundredths, everyQuestion, (threshold, cells) => {
    const { macroF1, positiveF1, negativeF1 } = f1Scores(pool(cells), 0);
    points.push({ threshold, weightedF1: weightedF1(cells), pooledF1: macroF1, positiveF1, negativeF1 });
  });
  return points;
}
