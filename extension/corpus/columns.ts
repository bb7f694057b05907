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
  /** See `RawScanner.scan`. It is 0 where that is unknown, or too far to keep. */
  responseEnd: Uint16Array,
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

function emptyColumns(rows: number, steps: number): Columns {
  return mapColumns((name) => new columnTypes[name](name in rowColumnTypes ? rows : steps));
}

/** Columns that grow at their end. Room that is never written takes no memory. */
export class ColumnStore {
  columns = emptyColumns(8192, 65_536);
  rows = 0;
  steps = 0;

  /** Where the room runs out, it becomes `growth` times what is needed. A good guess saves holding two copies later. */
  reserve(moreRows: number, moreSteps: number, growth = 2): void {
    const rows = this.rows + moreRows;
    const steps = this.steps + moreSteps;
    if (rows <= this.columns.offset.length && steps <= this.columns.score.length) return;
    const old = this.view();
    this.columns = emptyColumns(Math.ceil(growth * rows), Math.ceil(growth * steps));
    for (const name of columnNames) this.columns[name].set(old[name]);
  }

  append(columns: Columns, growth?: number): void {
    this.reserve(columns.offset.length, columns.score.length, growth);
    for (const name of columnNames)
      this.columns[name].set(columns[name], name in rowColumnTypes ? this.rows : this.steps);
    this.rows += columns.offset.length;
    this.steps += columns.score.length;
  }

  /** What has been written from this row and step on. */
  view(firstRow = 0, firstStep = 0): Columns {
    return mapColumns((name) =>
      name in rowColumnTypes
        ? this.columns[name].subarray(firstRow, this.rows)
        : this.columns[name].subarray(firstStep, this.steps),
    );
  }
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
