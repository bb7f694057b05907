import { noLabel } from '../../corpus/columns';
import type { Corpus } from '../../corpus/corpus';
import type { TableOne } from '../../domain/table-one';

/** For each row. A step is judged by its MC score, or without one by the file's label. */
export interface RowTotals {
  steps: Uint16Array;
  judged: Uint16Array;
  negative: Uint16Array;
  scored: Uint16Array;
  scoreSum: Float64Array;
  /** Bit 0 is set by a positive step, and bit 1 by a negative one. */
  kind: Uint8Array;
}

const [allPositive, allNegative, mixed] = [1, 2, 3];
const known = new WeakMap<Float64Array, RowTotals>();

export function rowTotals(
  { columns, stepStart, rowCount }: Corpus,
  scores: Float64Array = columns.score,
): RowTotals {
  const cached = known.get(scores);
  if (cached) return cached;
  const [judged, negative, scored] = Array.from({ length: 3 }, () => new Uint16Array(rowCount));
  const scoreSum = new Float64Array(rowCount);
  const kind = new Uint8Array(rowCount);
  const { fileLabel } = columns;
  for (let row = 0, step = 0; row < rowCount; row++) {
    let labelled = 0;
    let withScore = 0;
    let positives = 0;
    let negatives = 0;
    let sum = 0;
    for (const end = stepStart[row + 1]; step < end; step++) {
      const score = scores[step];
      if (!Number.isNaN(score)) {
        withScore++;
        sum += score;
        if (score > 0) positives++;
        else negatives++;
      } else if (fileLabel[step] !== noLabel) {
        labelled++;
        if (fileLabel[step] > 0) positives++;
        if (fileLabel[step] < 0) negatives++;
      }
    }
    judged[row] = withScore + labelled;
    negative[row] = negatives;
    scored[row] = withScore;
    scoreSum[row] = sum;
    kind[row] = (positives > 0 ? allPositive : 0) | (negatives > 0 ? allNegative : 0);
  }
  const totals = { steps: columns.steps, judged, negative, scored, scoreSum, kind };
  known.set(scores, totals);
  return totals;
}

const share = (part: number, whole: number): number | null => (whole > 0 ? part / whole : null);

export function tableOne(totals: RowTotals, rows: Uint32Array, words?: Uint32Array): TableOne {
  const kinds = new Uint32Array(4);
  let steps = 0;
  let judged = 0;
  let negative = 0;
  let scored = 0;
  let scoreSum = 0;
  let wordCount = 0;
  for (let at = 0; at < rows.length; at++) {
    const row = rows[at];
    steps += totals.steps[row];
    judged += totals.judged[row];
    negative += totals.negative[row];
    scored += totals.scored[row];
    scoreSum += totals.scoreSum[row];
    kinds[totals.kind[row]]++;
    if (words) wordCount += words[row];
  }
  return {
    rollouts: rows.length,
    steps,
    errorStepRatio: share(negative, judged),
    mixedRatio: share(kinds[mixed], rows.length - kinds[0]),
    meanMc: share(scoreSum, scored),
    wordsPerStep: words ? share(wordCount, steps) : null,
    mixed: kinds[mixed],
    allPositive: kinds[allPositive],
    allNegative: kinds[allNegative],
  };
}
