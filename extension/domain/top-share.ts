/** What happened in one source. */
export interface Cut {
  ranked: number;
  kept: number;
  /** The key of the last rollout that was kept, and how many have it. It is NaN where nothing is ranked. */
  key: number;
  tied: number;
  tiedKept: number;
}

const bucketCount = 1024;

/**
 * The value at a place from the top, counted from 1, and how many are above it. Each round keeps only the bucket that
 * holds it. That has no unpredictable branch, which partitioning is full of. NaN is passed over.
 */
function valueAtPlace(values: Float64Array, place: number): { value: number; above: number } {
  let min = Infinity;
  let max = -Infinity;
  for (let at = 0; at < values.length; at++) {
    if (values[at] < min) min = values[at];
    if (values[at] > max) max = values[at];
  }
  if (min === max) return { value: max, above: 0 };
  const scale = (bucketCount - 1) / (max - min);
  if (values.length < 64 || scale === 0 || scale === Infinity) {
    const sorted = values
      .filter((value) => !Number.isNaN(value))
      .sort()
      .reverse();
    return { value: sorted[place - 1], above: sorted.indexOf(sorted[place - 1]) };
  }
  const counts = new Uint32Array(bucketCount);
  for (let at = 0; at < values.length; at++)
    if (values[at] >= min) counts[((values[at] - min) * scale) | 0]++;
  let bucket = bucketCount - 1;
  let above = 0;
  for (; above + counts[bucket] < place; bucket--) above += counts[bucket];
  const inside = new Float64Array(counts[bucket] + 1);
  for (let at = 0, filled = 0; at < values.length; at++) {
    inside[filled] = values[at];
    if (values[at] >= min) filled += +((((values[at] - min) * scale) | 0) === bucket);
  }
  const found = valueAtPlace(inside.subarray(0, -1), place - above);
  return { value: found.value, above: above + found.above };
}

/** Sets `kept` for the highest keys, ties in order. NaN is not ranked. */
function keepHighest(keys: Float64Array, quotaOf: (ranked: number) => number, kept: Uint8Array): Cut {
  let ranked = 0;
  for (let at = 0; at < keys.length; at++) if (!Number.isNaN(keys[at])) ranked++;
  if (ranked === 0) return { ranked, kept: 0, key: NaN, tied: 0, tiedKept: 0 };
  const quota = quotaOf(ranked);
  const { value: key, above } = valueAtPlace(keys, quota);
  const tiedKept = quota - above;
  let tied = 0;
  for (let at = 0; at < keys.length; at++) {
    const tie = +(keys[at] === key);
    kept[at] |= +(keys[at] > key) | (tie & +(tied < tiedKept));
    tied += tie;
  }
  return { ranked, kept: quota, key, tied, tiedKept };
}

/** Sets `kept` for one source's max(1, floor(m × ratio)) highest keys. Ties go by `tieKeys`, or else in order. */
export function keepTopShare(
  keys: Float64Array,
  ratio: number,
  kept: Uint8Array,
  tieKeys?: Float64Array,
): Cut {
  const cut = keepHighest(keys, (ranked) => Math.max(1, Math.floor(ranked * ratio)), kept);
  if (tieKeys && cut.tiedKept < cut.tied) {
    const among = new Float64Array(keys.length);
    for (let at = 0; at < keys.length; at++) {
      among[at] = keys[at] === cut.key ? tieKeys[at] : NaN;
      if (keys[at] === cut.key) kept[at] = 0;
    }
    keepHighest(among, () => cut.tiedKept, kept);
  }
  return cut;
}
