/** `correct` and `total` hold this where the file gives no count, or one too large to keep. */
export const unknownCount = 0xffff;
/** A label column holds this for a step without a label. */
export const noLabel = 127;

const rowColumnTypes = {
  /** Where the row's line starts, and its length without the line feed, in bytes. */
  offset: Float64Array,
  length: Uint32Array,
  /** Counted from 1. */
  line: Uint32Array,
  /** Which of its line's rollouts the row is. */
  part: Uint16Array,
  source: Uint16Array,
  steps: Uint16Array,
};

const stepColumnTypes = {
  /** NaN where the step has no MC score. */
  score: Float64Array,
  correct: Uint16Array,
  total: Uint16Array,
  fileLabel: Int8Array,
};

const columnTypes = { ...rowColumnTypes, ...stepColumnTypes };
type ColumnName = keyof typeof columnTypes;
export type Columns = { [Name in ColumnName]: InstanceType<(typeof columnTypes)[Name]> };

const columnNames = Object.keys(columnTypes) as ColumnName[];

function mapColumns(make: (name: ColumnName) => ArrayLike<number>): Columns {
  return Object.fromEntries(columnNames.map((name) => [name, make(name)])) as Columns;
}

export function emptyColumns(rows: number, steps: number): Columns {
  return mapColumns((name) => new columnTypes[name](name in rowColumnTypes ? rows : steps));
}

/** A copy with room for exactly this many rows and steps. */
export function resizeColumns(columns: Columns, rows: number, steps: number): Columns {
  const resized = emptyColumns(rows, steps);
  for (const name of columnNames) resized[name].set(columns[name].subarray(0, resized[name].length));
  return resized;
}

export function joinColumns(parts: Columns[]): Columns {
  return mapColumns((name) =>
    joinArrays<Columns[ColumnName]>(
      columnTypes[name],
      parts.map((part) => part[name]),
    ),
  );
}

interface NumberArray extends ArrayLike<number> {
  set(values: ArrayLike<number>, offset: number): void;
}

export function joinArrays<Joined extends NumberArray>(
  Type: new (length: number) => Joined,
  parts: ArrayLike<number>[],
): Joined {
  const joined = new Type(parts.reduce((sum, part) => sum + part.length, 0));
  let at = 0;
  for (const part of parts) {
    joined.set(part, at);
    at += part.length;
  }
  return joined;
}
