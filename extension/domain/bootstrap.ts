import type { Interval } from './beta';
import { seededRandom } from './random';

/**
 * Resamples whole clusters, since the steps of one question are correlated. `statistics` is told how many
 * times each cluster was drawn. All its figures share each draw, so a difference between two is paired.
 */
export function bootstrapIntervals(
  clusters: number,
  statistics: (timesDrawn: Uint32Array) => number[],
  { seed = 0, draws = 1000, level = 0.95 } = {},
): Interval[] {
  const random = seededRandom(seed);
  const timesDrawn = new Uint32Array(clusters);
  const samples: number[][] = [];
  for (let draw = 0; draw < draws; draw++) {
    timesDrawn.fill(0);
    for (let pick = 0; pick < clusters; pick++) timesDrawn[Math.floor(random() * clusters)]++;
    statistics(timesDrawn).forEach((value, figure) => {
      samples[figure] ??= [];
      if (Number.isFinite(value)) samples[figure].push(value);
    });
  }
  return samples.map((values) => {
    const sorted = Float64Array.from(values).sort();
    return { low: quantile(sorted, (1 - level) / 2), high: quantile(sorted, (1 + level) / 2) };
  });
}

/** Linear interpolation between order statistics, as NumPy does by default. */
export function quantile(sorted: ArrayLike<number>, fraction: number): number {
  const position = fraction * (sorted.length - 1);
  const below = sorted[Math.floor(position)];
  return below + (sorted[Math.ceil(position)] - below) * (position % 1);
}
