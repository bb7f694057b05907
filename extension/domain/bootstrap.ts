import type { Interval } from './beta';
import { seededRandom } from './random';

export const bootstrapDraws = 1000;

/** A bootstrap over fewer questions than this says little, and over one it has no width. */
export const fewestQuestions = 5;

/**
 * Resamples whole clusters, since the steps of one question are correlated. `statistics` is told how many
 * times each cluster was drawn. All its figures share each draw, so a difference between two is paired.
 * It yields the number of draws made, so that a caller with a large input can pause between them.
 */
export function* bootstrap(
  clusters: number,
  statistics: (timesDrawn: Uint32Array) => number[],
  { seed = 0, draws = bootstrapDraws, level = 0.95 } = {},
): Generator<number, Interval[]> {
  const random = seededRandom(seed);
  const timesDrawn = new Uint32Array(clusters);
  const samples: number[][] = [];
  for (let draw = 0; draw < draws; draw++) {
    resample(timesDrawn, random);
    statistics(timesDrawn).forEach((value, figure) => {
      samples[figure] ??= [];
      if (Number.isFinite(value)) samples[figure].push(value);
    });
    yield draw + 1;
  }
  return samples.map((values) => {
    const sorted = Float64Array.from(values).sort();
    return { low: quantile(sorted, (1 - level) / 2), high: quantile(sorted, (1 + level) / 2) };
  });
}

function resample(timesDrawn: Uint32Array, random: () => number): void {
  timesDrawn.fill(0);
  for (let pick = 0; pick < timesDrawn.length; pick++) timesDrawn[Math.floor(random() * timesDrawn.length)]++;
}

/** The bootstrap, without a pause. */
export function bootstrapIntervals(...request: Parameters<typeof bootstrap>): Interval[] {
  const run = bootstrap(...request);
  for (;;) {
    const next = run.next();
    if (next.done) return next.value;
  }
}

/** Linear interpolation between order statistics, as NumPy does by default. */
export function quantile(sorted: ArrayLike<number>, fraction: number): number {
  const position = fraction * (sorted.length - 1);
  const below = sorted[Math.floor(position)];
  return below + (sorted[Math.ceil(position)] - below) * (position % 1);
}
