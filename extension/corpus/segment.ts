import type { ErrorCode } from '../domain/errors';
import type { Rollout } from '../domain/rollout';
import { ColumnStore, noLabel, unknownCount, type Columns } from './columns';

export interface BadLine {
  line: number;
  cause: string;
  code?: ErrorCode;
}

/** What is known of a stretch of one file, beside its rows. Line numbers count from the stretch's start. */
export interface SegmentFacts {
  lineCount: number;
  /** What the `source` column points at. The empty name stands for the file itself. */
  sourceNames: string[];
  formats: string[];
  /** The first of them. All are counted. */
  badLines: BadLine[];
  badLineCount: number;
  /** See fingerprint.ts. */
  tags: string;
}

export interface Segment extends SegmentFacts {
  columns: Columns;
}

export interface CountedFacts extends SegmentFacts {
  rowCount: number;
  stepCount: number;
}

export function indexOfName(names: Map<string, number>, name: string): number {
  const index = names.get(name) ?? names.size;
  names.set(name, index);
  return index;
}

function storedCount(count: number): number {
  return count >= 0 && count < unknownCount && Number.isInteger(count) ? count : unknownCount;
}

/** Adds a stretch of one file to the end of a store, line by line or a segment at a time. */
export class SegmentBuilder {
  readonly formats = new Set<string>();
  lineCount = 0;
  tags = '';
  private readonly sources = new Map([['', 0]]);
  private readonly badLines: BadLine[] = [];
  private badLineCount = 0;
  private readonly start: [rows: number, steps: number];

  constructor(
    private readonly listedBadLines = 1000,
    private readonly store = new ColumnStore(),
  ) {
    this.start = [store.rows, store.steps];
  }

  addRollout(rollout: Rollout, offset: number, length: number, part: number): void {
    this.addRow(offset, length, rollout.steps.length, part, indexOfName(this.sources, rollout.source ?? ''));
    for (const { mc, fileLabel } of rollout.steps)
      this.addStep(mc?.score ?? NaN, mc?.total ?? NaN, fileLabel);
  }

  /** Its steps must follow. */
  addRow(offset: number, length: number, steps: number, part: number, source: number, responseEnd = 0): void {
    this.store.reserve(1, steps);
    const { columns } = this.store;
    const row = this.store.rows++;
    columns.offset[row] = offset;
    columns.length[row] = length;
    columns.line[row] = this.lineCount;
    columns.part[row] = part;
    columns.source[row] = source;
    columns.steps[row] = steps;
    columns.responseEnd[row] = responseEnd > 0xffff ? 0 : responseEnd;
  }

  /** NaN stands for no value. A count without a score means nothing. */
  addStep(score: number, total: number, fileLabel = noLabel): void {
    const { columns } = this.store;
    const step = this.store.steps++;
    columns.score[step] = score;
    columns.total[step] = Number.isNaN(score) ? unknownCount : storedCount(total);
    columns.fileLabel[step] = fileLabel;
  }

  addBadLine(cause: string, code?: ErrorCode): void {
    if (this.badLineCount++ < this.listedBadLines)
      this.badLines.push({ line: this.lineCount, cause: cause.slice(0, 400), ...(code && { code }) });
  }

  /** Adds the file's next stretch. `growth` is as in `ColumnStore.reserve`. */
  addSegment(segment: Segment, growth?: number): void {
    const { store, lineCount } = this;
    const firstRow = store.rows;
    store.append(segment.columns, growth);
    const renamed = segment.sourceNames.map((name) => indexOfName(this.sources, name));
    const { line, source } = store.columns;
    if (lineCount > 0) {
      for (let row = firstRow; row < store.rows; row++) {
        line[row] += lineCount;
        source[row] = renamed[source[row]];
      }
    }
    for (const bad of segment.badLines.slice(0, this.listedBadLines - this.badLines.length))
      this.badLines.push({ ...bad, line: bad.line + lineCount });
    for (const format of segment.formats) this.formats.add(format);
    this.badLineCount += segment.badLineCount;
    this.lineCount += segment.lineCount;
    this.tags += segment.tags;
  }

  facts(): CountedFacts {
    const { lineCount, badLineCount, tags } = this;
    return {
      rowCount: this.store.rows - this.start[0],
      stepCount: this.store.steps - this.start[1],
      lineCount,
      sourceNames: [...this.sources.keys()],
      formats: [...this.formats],
      badLines: [...this.badLines],
      badLineCount,
      tags,
    };
  }

  /** The columns are views of the store's. */
  finish(): Segment {
    return { ...this.facts(), columns: this.store.view(...this.start) };
  }
}
