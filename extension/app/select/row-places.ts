import type { Corpus, CorpusFile } from '../../corpus/corpus';
import { lastAtMost } from '../../domain/ordering';

// A manifest names a rollout by its line: `12`, or `12#3` for the third of several on line 12.

export function placeOf({ columns: { line, part } }: Corpus, row: number): string {
  return part[row] > 0 || part[row + 1] > 0 ? `${line[row]}#${part[row] + 1}` : String(line[row]);
}

export function rowAt({ columns }: Corpus, { firstRow, rowCount }: CorpusFile, place: string): number {
  const [line, part = 1] = place.split('#').map(Number);
  const last = firstRow + lastAtMost(columns.line.subarray(firstRow, firstRow + rowCount), line);
  return last - columns.part[last] + part - 1;
}

/** Ascending rows of one file, as in `3,7-12`. */
export function placeList(corpus: Corpus, rows: Uint32Array): string {
  const { line } = corpus.columns;
  const runs: string[] = [];
  for (let first = 0, last = 0; first < rows.length; first = ++last) {
    while (rows[last + 1] === rows[last] + 1 && line[rows[last + 1]] <= line[rows[last]] + 1) last++;
    const start = placeOf(corpus, rows[first]);
    runs.push(first === last ? start : `${start}-${placeOf(corpus, rows[last])}`);
  }
  return runs.join(',');
}

export function rowsInList(corpus: Corpus, file: CorpusFile, list: string): Uint32Array {
  const rows: number[] = [];
  for (const run of list.split(',')) {
    const [first, last = first] = run.split('-').map((place) => rowAt(corpus, file, place));
    for (let row = first; row <= Math.min(last, corpus.rowCount - 1); row++) rows.push(row);
  }
  return Uint32Array.from(rows);
}

/** Those of some ascending rows that are from `from` up to `to`. */
export function rowsBetween(rows: Uint32Array, from: number, to: number): Uint32Array {
  const countBelow = (row: number): number => (rows[0] < row ? lastAtMost(rows, row - 1) + 1 : 0);
  return rows.subarray(countBelow(from), countBelow(to));
}
