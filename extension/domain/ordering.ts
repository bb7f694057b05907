/** Python's order of strings. JavaScript's own compares UTF-16 units, which differs above U+FFFF. */
export function compareCodePoints(left: string, right: string): number {
  for (let at = 0; at < left.length && at < right.length; at++) {
    const difference = (left.codePointAt(at) ?? 0) - (right.codePointAt(at) ?? 0);
    if (difference !== 0) return difference;
  }
  return left.length - right.length;
}

/** Highest key first at single precision, NaN last, and ties in row order. */
export function sortRowsByKey(rows: Uint32Array, keyOf: (row: number) => number): Uint32Array {
  // Packing key and row into one integer lets the engine's own sort run without a comparator.
  const packed = new BigUint64Array(rows.length);
  const halves = new Uint32Array(packed.buffer);
  const float = new Float32Array(1);
  const bits = new Int32Array(float.buffer);
  for (let at = 0; at < rows.length; at++) {
    const key = keyOf(rows[at]);
    float[0] = key + 0;
    halves[2 * at] = rows[at];
    halves[2 * at + 1] = Number.isNaN(key) ? 0xffffffff : bits[0] < 0 ? bits[0] : 0x7fffffff - bits[0];
  }
  packed.sort();
  const sorted = new Uint32Array(rows.length);
  for (let at = 0; at < sorted.length; at++) sorted[at] = halves[2 * at];
  return sorted;
}

/** The index of the last item that is at most `value`, in an ascending list. */
export function lastAtMost(ascending: ArrayLike<number>, value: number): number {
  let low = 0;
  let high = ascending.length - 1;
  while (low < high) {
    const middle = (low + high + 1) >>> 1;
    if (ascending[middle] <= value) low = middle;
    else high = middle - 1;
  }
  return low;
}
