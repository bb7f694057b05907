import { bisScore, bisTerms } from '../domain/bis';
import { UserError } from '../domain/errors';
import { lastAtMost } from '../domain/ordering';
import type { Rollout } from '../domain/rollout';
import { hasLabel, hasNumber, type Columns } from './columns';
import { changedFileError, fileState, type FileState } from './file-state';
import { tailChecksum } from './file-tail';
import { linesOf, rolloutsOf, type RowBatch } from './row-batch';
import { TermColumns } from './row-terms';
import { indexOfName, type CountedFacts, type SegmentFacts } from './segment';
import type { SourceFile } from './source-file';

export interface CorpusFile
  extends SourceFile, FileState, Pick<SegmentFacts, 'formats' | 'badLines' | 'badLineCount' | 'tags'> {
  /** A checksum of the file's end, which tells a file that grew from one that was rewritten. */
  tail: number;
  firstRow: number;
  rowCount: number;
}

export interface IndexedFile {
  file: SourceFile & FileState & Pick<CorpusFile, 'tail'>;
  facts: CountedFacts;
}

/** A source's rows lie from `from` up to `to`, perhaps among those of others. */
export interface SourceSpan {
  from: number;
  to: number;
  rowCount: number;
}

/** A batch ends with the line that takes it past this. */
export const batchBytes = 4 * 2 ** 20;
const maxSources = 0xffff;

function startsOf(counts: Uint16Array): Uint32Array {
  const starts = new Uint32Array(counts.length + 1);
  for (let at = 0, sum = 0; at < counts.length; at++) starts[at + 1] = sum += counts[at];
  return starts;
}

/** The index of a data set as it stood at one moment. Rows count from 0 across its files. It never changes. */
export class Corpus {
  readonly files: CorpusFile[] = [];
  readonly sources: string[];
  readonly sourceSpans: SourceSpan[] = [];
  readonly columns: Columns;
  /** Row r has the steps from `stepStart[r]` up to `stepStart[r + 1]` in the step columns. */
  readonly stepStart: Uint32Array;
  readonly rowCount: number;
  readonly stepCount: number;
  readonly terms: TermColumns;
  private readonly firstRows: number[];
  private anyMc?: boolean;
  private anyFileLabel?: boolean;

  /** In `columns`, a row's source is an index of its own file's names. */
  constructor(columns: Columns, indexed: IndexedFile[]) {
    this.columns = { ...columns, source: columns.source.slice() };
    const { source, steps } = this.columns;
    const sources = new Map<string, number>();
    let row = 0;
    for (const { file, facts } of indexed) {
      const { formats, badLines, badLineCount, sourceNames, tags, rowCount } = facts;
      this.files.push({ ...file, formats, badLines, badLineCount, tags, firstRow: row, rowCount });
      const renamed: number[] = [];
      for (const end = row + rowCount; row < end;) {
        const [from, own] = [row, source[row]];
        while (row < end && source[row] === own) row++;
        const index = (renamed[own] ??= indexOfName(sources, sourceNames[own] || file.name));
        source.fill(index, from, row);
        const span = (this.sourceSpans[index] ??= { from, to: row, rowCount: 0 });
        span.to = row;
        span.rowCount += row - from;
      }
      if (sources.size > maxSources) throw new UserError(`The data set has more than ${maxSources} sources.`);
    }
    this.sources = [...sources.keys()];
    this.firstRows = this.files.map((file) => file.firstRow);
    this.rowCount = row;
    this.stepStart = startsOf(steps);
    this.stepCount = this.stepStart[row];
    this.terms = new TermColumns(columns.score, this.stepStart);
  }

  get hasMc(): boolean {
    return (this.anyMc ??= hasNumber(this.columns.score));
  }

  get hasFileLabels(): boolean {
    return (this.anyFileLabel ??= hasLabel(this.columns.fileLabel));
  }

  /** NaN without an MC score. A loop over many rows is quicker with `terms`. */
  bis(row: number, alpha: number): number {
    const terms = bisTerms(this.columns.score, this.stepStart[row], this.stepStart[row + 1]);
    return terms ? bisScore(terms.mixture, terms.reliability, alpha) : NaN;
  }

  /** The MC score at an index of the step columns, or NaN where nothing was sampled. */
  measuredMc(step: number): number {
    return this.columns.total[step] === 0 ? NaN : this.columns.score[step];
  }

  /** The row that holds an index of the step columns. */
  rowOfStep(step: number): number {
    return lastAtMost(this.stepStart, step);
  }

  fileOf(row: number): CorpusFile {
    if (!(row >= 0 && row < this.rowCount)) throw new UserError('That rollout is no longer in the data set.');
    return this.files[lastAtMost(this.firstRows, row)];
  }

  sourceOf(row: number): string {
    return this.sources[this.columns.source[row]];
  }

  /** All of them, or those of one file. */
  allRows({ firstRow, rowCount } = { firstRow: 0, rowCount: this.rowCount }): Uint32Array {
    const rows = new Uint32Array(rowCount);
    for (let at = 0; at < rowCount; at++) rows[at] = firstRow + at;
    return rows;
  }

  read(row: number): Rollout {
    const [[, rollout]] = rolloutsOf(this.batchOf(Uint32Array.of(row)));
    if (rollout.steps.length !== this.columns.steps[row]) throw changedFileError(this.fileOf(row).path);
    return rollout;
  }

  readLine(row: number): Buffer {
    const [line] = linesOf(this.batchOf(Uint32Array.of(row)));
    return Buffer.from(line);
  }

  /** Cuts ascending rows into jobs for workers. */
  *batches(rows: Uint32Array): Generator<RowBatch> {
    const { offset, length } = this.columns;
    for (let from = 0, to = 0; from < rows.length; from = to) {
      const { firstRow, rowCount } = this.fileOf(rows[from]);
      for (let bytes = 0; to < rows.length && rows[to] < firstRow + rowCount; to++) {
        // The rollouts of one line stay together, so that it is parsed once.
        if (to > from && offset[rows[to]] === offset[rows[to - 1]]) continue;
        if (bytes >= batchBytes) break;
        bytes += length[rows[to]];
      }
      yield this.batchOf(rows.slice(from, to));
    }
  }

  private batchOf(rows: Uint32Array): RowBatch {
    const file = this.fileOf(rows[0]);
    // Rows stay where they are in a file that grows, as one does while labels are generated into it.
    const now = fileState(file.linesPath);
    const grown = (): boolean =>
      !!now && now.size > file.size && tailChecksum(file.linesPath, file.size) === file.tail;
    if (now?.signature !== file.signature && !grown()) throw changedFileError(file.path);
    const { columns } = this;
    const offset = new Float64Array(rows.length);
    const length = new Uint32Array(rows.length);
    const part = new Uint16Array(rows.length);
    const responseEnd = new Uint16Array(rows.length);
    for (let at = 0; at < rows.length; at++) {
      offset[at] = columns.offset[rows[at]];
      length[at] = columns.length[rows[at]];
      part[at] = columns.part[rows[at]];
      responseEnd[at] = columns.responseEnd[rows[at]];
    }
    return { path: file.linesPath, rows, offset, length, part, responseEnd };
  }
}
