import { range, type Matrix } from './matrix';

/** Adds `left` [count, rank] times `right` [rank, columns] to `values`. Four ranks at a time save loads and stores. */
function addProduct(values: Float32Array, left: Float32Array, right: Float32Array, rank: number): void {
  const columns = right.length / rank;
  for (let start = 0, from = 0; start < values.length; start += columns, from += rank) {
    const row = values.subarray(start, start + columns);
    let at = 0;
    for (; at + 4 <= rank; at += 4) {
      const [a, b, c, d] = [left[from + at], left[from + at + 1], left[from + at + 2], left[from + at + 3]];
      const [p, q, r, s] = range(4).map((next) =>
        right.subarray((at + next) * columns, (at + next + 1) * columns),
      );
      for (let x = 0; x < columns; x++) row[x] += a * p[x] + b * q[x] + c * r[x] + d * s[x];
    }
    for (; at < rank; at++) {
      for (let x = 0; x < columns; x++) row[x] += left[from + at] * right[at * columns + x];
    }
  }
}

/** `base` + `scale` × `left` × `right`, computed for the rows that are read. */
export function plusLowRank(base: Matrix, left: Matrix, right: Matrix, scale: number): Matrix {
  // Held weakly, since the factors of a whole model can take gigabytes.
  let held: WeakRef<Float32Array> | undefined;
  return {
    ...base,
    read(firstRow, count) {
      const factor = held?.deref() ?? right.read(0, right.rows).map((value) => value * scale);
      held = new WeakRef(factor);
      const values = base.read(firstRow, count);
      addProduct(values, left.read(firstRow, count), factor, right.rows);
      return values;
    },
  };
}

/** For a small matrix, which it reads whole and keeps. */
export function transposed(source: Matrix): Matrix {
  const { rows: columns, columns: rows } = source;
  let whole: Float32Array | undefined;
  return {
    name: source.name,
    rows,
    columns,
    read(firstRow, count) {
      const values = (whole ??= source.read(0, source.rows));
      return new Float32Array(count * columns).map(
        (_, at) => values[(at % columns) * rows + firstRow + Math.floor(at / columns)],
      );
    },
  };
}

/** Row `rows[n]` of `base` becomes row n of `replacements`. */
export function withRows(base: Matrix, rows: number[], replacements: Matrix): Matrix {
  return {
    ...base,
    read(firstRow, count) {
      const values = base.read(firstRow, count);
      rows.forEach((row, at) => {
        if (row >= firstRow && row < firstRow + count)
          values.set(replacements.read(at, 1), (row - firstRow) * base.columns);
      });
      return values;
    },
  };
}
