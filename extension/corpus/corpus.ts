import { bisScore, bisTerms } from '../domain/bis';
import { UserError } from '../domain/errors';
import { lastAtMost } from '../domain/ordering';
import type { Rollout } from '../domain/rollout';
import type { Columns } from './columns';
import { changedFileError, fileState, type FileState } from './file-state';
import { tailChecksum } from './file-tail';
import { linesOf, rolloutsOf, type RowBatch } from './row-batch';
import { indexOfName, type SegmentFacts } from './segment';
import type { SourceFile } from './source-files';

export interface CorpusFile
  extends SourceFile, FileState, Pick<SegmentFacts, 'formats' | 'badLines' | 'badLineCount' | 'tags'> {
  /** A checksum of the file's end, which tells a file that grew from one that was rewritten. */
  tail: number;
  firstRow: number;
  rowCount: number;
}

export interface IndexedFile {
  file: SourceFile & FileState & Pick<CorpusFile, 'tail'>;
  facts: SegmentFacts & { rowCount: number };
}

/** For each row, and NaN where it has no MC score. */
export type RowTerms = Record<'mixture' | 'reliability' | 'positiveShare' | 'meanMc', Float64Array>;

/** A batch ends with the line that takes it past this. */
export const batchBytes = 4 * 2 ** 20;
const maxSources = 0xffff;

/** The index of a data set as it stood at one moment. Rows count from 0 across its files. It never changes. */
export class Corpus {
  readonly files: CorpusFile[] = [];
  readonly sources: string[];
  readonly columns: Columns;
  /** Row r has the steps from `stepStart[r]` up to `stepStart[r + 1]` in the step columns. */
  readonly stepStart: Uint32Array;
  readonly rowCount: number;
  readonly stepCount: number;
  private readonly firstRows: number[];
  private rowTerms?: RowTerms;
  private anyMc?: boolean;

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
      for (const end = row + rowCount; row < end; row++) {
        source[row] = renamed[source[row]] ??= indexOfName(sources, sourceNames[source[row]] || file.name);
      }
      if (sources.size > maxSources) throw new UserError(`The data set has more than ${maxSources} sources.`);
    }
    this.sources = [...sources.keys()];
    this.firstRows = this.files.map((file) => file.firstRow);
    this.rowCount = row;
    this.stepStart = new Uint32Array(row + 1);
    for (let at = 0; at < row; at++) this.stepStart[at + 1] = this.stepStart[at] + steps[at];
    this.stepCount = this.stepStart[row];
  }

  get terms(): RowTerms {
    return (this.rowTerms ??= this.termsOf(this.columns.score));
  }

  /** The terms of the rows from `from` up to `to`, under any step scores, such as corrected ones. */
  termsOf(scores: Float64Array, from = 0, to = this.rowCount): RowTerms {
    const [mixture, reliability, positiveShare, meanMc] = Array.from(
      { length: 4 },
      () => new Float64Array(to - from),
    );
    for (let at = 0; at < to - from; at++) {
      const terms = bisTerms(scores, this.stepStart[from + at], this.stepStart[from + at + 1]);
      mixture[at] = terms?.mixture ?? NaN;
      reliability[at] = terms?.reliability ?? NaN;
      positiveShare[at] = terms?.positiveShare ?? NaN;
      meanMc[at] = terms?.meanMc ?? NaN;
    }
    return { mixture, reliability, positiveShare, meanMc };
  }

  get hasMc(): boolean {
    return (this.anyMc ??= this.columns.score.some((score) => !Number.isNaN(score)));
  }

  bis(row: number, alpha: number): number {
    const { mixture, reliability } = this.terms;
    return bisScore(mixture[row], reliability[row], alpha);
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

  allRows(): Uint32Array {
    const rows = new Uint32Array(this.rowCount);
    for (let row = 0; row < rows.length; row++) rows[row] = row;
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
