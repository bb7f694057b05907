import type { RankedSteps } from './ranked-steps';

interface CalibrationBin {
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

function binOf(score: number): number {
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
