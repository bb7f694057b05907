import type { Rollout } from '../domain/rollout';
import { emptyColumns, joinColumns, noLabel, resizeColumns, unknownCount, type Columns } from './columns';

export interface BadLine {
  line: number;
  cause: string;
}

/** The index of a stretch of one file. Line numbers count from the stretch's start. */
export interface Segment {
  columns: Columns;
  lineCount: number;
  /** What the `source` column points at. The empty name stands for the file itself. */
  sourceNames: string[];
  formats: string[];
  /** The first of them. All are counted. */
  badLines: BadLine[];
  badLineCount: number;
}

const listedBadLines = 1000;

export class SegmentBuilder {
  private columns = emptyColumns(1024, 8192);
  private rows = 0;
  private steps = 0;
  private readonly sources = new Map([['', 0]]);
  private readonly badLines: BadLine[] = [];
  private badLineCount = 0;
  readonly formats = new Set<string>();
  lineCount = 0;

  addRollout(rollout: Rollout, offset: number, length: number, part: number): void {
    this.addRow(offset, length, rollout.steps.length, part, indexOfName(this.sources, rollout.source ?? ''));
    for (const { mc, fileLabel } of rollout.steps)
      this.addStep(mc?.score ?? NaN, mc?.correct, mc?.total, fileLabel);
  }

  /** Its steps must follow. */
  addRow(offset: number, length: number, steps: number, part = 0, source = 0): void {
    if (this.rows === this.columns.offset.length || this.steps + steps > this.columns.score.length) {
      this.columns = resizeColumns(this.columns, 2 * this.rows + 1, 2 * (this.steps + steps));
    }
    const { columns } = this;
    const row = this.rows++;
    columns.offset[row] = offset;
    columns.length[row] = length;
    columns.line[row] = this.lineCount;
    columns.part[row] = part;
    columns.source[row] = source;
    columns.steps[row] = steps;
  }

  addStep(score: number, correct = unknownCount, total = unknownCount, fileLabel = noLabel): void {
    const { columns } = this;
    const step = this.steps++;
    columns.score[step] = score;
    columns.correct[step] = Math.min(correct, unknownCount);
    columns.total[step] = Math.min(total, unknownCount);
    columns.fileLabel[step] = fileLabel;
  }

  addBadLine(cause: string): void {
    if (this.badLineCount++ < listedBadLines)
      this.badLines.push({ line: this.lineCount, cause: cause.slice(0, 400) });
  }

  finish(): Segment {
    const { lineCount, badLines, badLineCount } = this;
    const columns = resizeColumns(this.columns, this.rows, this.steps);
    return {
      columns,
      lineCount,
      sourceNames: [...this.sources.keys()],
      formats: [...this.formats],
      badLines,
      badLineCount,
    };
  }
}

export function indexOfName(names: Map<string, number>, name: string): number {
  const index = names.get(name) ?? names.size;
  names.set(name, index);
  return index;
}

export function joinSegments(segments: Segment[]): Segment {
  if (segments.length === 1) return segments[0];
  const columns = joinColumns(segments.map((segment) => segment.columns));
  const sources = new Map([['', 0]]);
  const badLines: BadLine[] = [];
  let lineCount = 0;
  let row = 0;
  for (const segment of segments) {
    const renamed = segment.sourceNames.map((name) => indexOfName(sources, name));
    for (const end = row + segment.columns.line.length; row < end; row++) {
      columns.line[row] += lineCount;
      columns.source[row] = renamed[columns.source[row]];
    }
    for (const { line, cause } of segment.badLines.slice(0, listedBadLines - badLines.length)) {
      badLines.push({ line: line + lineCount, cause });
    }
    lineCount += segment.lineCount;
  }
  return {
    columns,
    lineCount,
    sourceNames: [...sources.keys()],
    formats: [...new Set(segments.flatMap((segment) => segment.formats))],
    badLines,
    badLineCount: segments.reduce((sum, segment) => sum + segment.badLineCount, 0),
  };
}
