import type { Cell } from './table-text';

/** A table's column, as both the editor and the command line show it. */
export interface TextColumn<Row> {
  title: string;
  text: (row: Row) => string;
  /** The unrounded value, for CSV, and '' where there is none. */
  value?: (row: Row) => Cell;
}

/** The titles, then the rows. */
export function cellTexts<Row>(columns: readonly TextColumn<Row>[], rows: readonly Row[]): string[][] {
  return [columns.map(({ title }) => title), ...rows.map((row) => columns.map(({ text }) => text(row)))];
}
