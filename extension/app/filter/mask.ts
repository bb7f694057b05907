import type { Corpus } from '../../corpus/corpus';

/** What a filter matches: 1 or 0 for each row, or for each step. */
export interface Mask {
  level: 'row' | 'step';
  bits: Uint8Array;
}

function where(level: Mask['level'], length: number, test: (index: number) => boolean): Mask {
  const bits = new Uint8Array(length);
  for (let index = 0; index < length; index++) if (test(index)) bits[index] = 1;
  return { level, bits };
}

export function rowsWhere(corpus: Corpus, test: (row: number) => boolean): Mask {
  return where('row', corpus.rowCount, test);
}

/** `test` gets an index of the step columns. */
export function stepsWhere(corpus: Corpus, test: (step: number) => boolean): Mask {
  return where('step', corpus.stepCount, test);
}

export function maskOf(corpus: Corpus, level: Mask['level'], indexes: ArrayLike<number>): Mask {
  const bits = new Uint8Array(level === 'row' ? corpus.rowCount : corpus.stepCount);
  for (let at = 0; at < indexes.length; at++) bits[indexes[at]] = 1;
  return { level, bits };
}

/** A row matches when any of its steps does. */
export function rowBits({ stepStart, rowCount }: Corpus, { level, bits }: Mask): Uint8Array {
  if (level === 'row') return bits;
  const rows = new Uint8Array(rowCount);
  for (let row = 0, step = bits.indexOf(1); step >= 0; step = bits.indexOf(1, stepStart[row + 1])) {
    while (stepStart[row + 1] <= step) row++;
    rows[row] = 1;
  }
  return rows;
}

/** Terms about steps must hold of the same step. */
export function combine(corpus: Corpus, kind: 'and' | 'or', left: Mask, right: Mask): Mask {
  if (left.level === right.level) {
    const [bits, other] = [left.bits.slice(), right.bits];
    if (kind === 'and') for (let at = 0; at < bits.length; at++) bits[at] &= other[at];
    else for (let at = 0; at < bits.length; at++) bits[at] |= other[at];
    return { level: left.level, bits };
  }
  const [bits, rows] =
    left.level === 'step' ? [left.bits.slice(), right.bits] : [right.bits.slice(), left.bits];
  // Each run of rows that decides the outcome by itself overwrites its steps.
  const deciding = kind === 'and' ? 0 : 1;
  for (let from = rows.indexOf(deciding), to; from >= 0; from = rows.indexOf(deciding, to)) {
    for (to = from; to < rows.length && rows[to] === deciding;) to++;
    bits.fill(deciding, corpus.stepStart[from], corpus.stepStart[to]);
  }
  return { level: 'step', bits };
}

/** Negation is about the rollout: `-is:low-mc` means that no step is. */
export function negate(corpus: Corpus, mask: Mask): Mask {
  const rows = rowBits(corpus, mask);
  return rowsWhere(corpus, (row) => rows[row] === 0);
}

export function indexesOf(bits: Uint8Array): Uint32Array {
  const indexes = new Uint32Array(bits.length + 1);
  let count = 0;
  for (let index = 0; index < bits.length; index++) {
    indexes[count] = index;
    count += bits[index];
  }
  return indexes.slice(0, count);
}
