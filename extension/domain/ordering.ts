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
  const float = new Float32Array(1);
  const bits = new Int32Array(float.buffer);
  let keys = new Uint32Array(rows.length);
  for (let at = 0; at < rows.length; at++) {
    const key = keyOf(rows[at]);
    float[0] = key + 0;
    keys[at] = Number.isNaN(key) ? 0xffffffff : bits[0] < 0 ? bits[0] : 0x7fffffff - bits[0];
  }
  // A radix sort on the keys' two halves is stable, and several times faster than the built-in sort.
  let sorted = rows;
  for (const shift of [0, 16]) {
    const next = new Uint32Array(0x10001);
    for (let at = 0; at < keys.length; at++) next[((keys[at] >>> shift) & 0xffff) + 1]++;
    for (let digit = 1; digit < next.length; digit++) next[digit] += next[digit - 1];
    const [movedKeys, movedRows] = [new Uint32Array(keys.length), new Uint32Array(keys.length)];
    for (let at = 0; at < keys.length; at++) {
      const to = next[(keys[at] >>> shift) & 0xffff]++;
      movedKeys[to] = keys[at];
      movedRows[to] = sorted[at];
    }
    [keys, sorted] = [movedKeys, movedRows];
  }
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
