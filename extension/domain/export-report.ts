import { formatCount, plural } from './wording';

export interface CauseCount {
  /** Completes "3 rollouts …". */
  cause: string;
  count: number;
}

export interface ExportReport {
  out: string;
  manifest: string;
  meta?: string;
  /** In the inputs. */
  rollouts: number;
  skippedLines: number;
  /** Before the selection. */
  leftOut: CauseCount[];
  kept: number;
  /** Kept, but not written, since the format cannot hold them. */
  dropped: CauseCount[];
  written: number;
  notes: string[];
}

export function describeLeftOut({ cause, count }: CauseCount): string {
  return `Left out ${plural(count, 'rollout')} ${cause}.`;
}

export function describeDropped({ cause, count }: CauseCount): string {
  return `Dropped ${plural(count, 'kept rollout')} ${cause}.`;
}

/** One sentence a line. */
export function describeExport({ written, rollouts, out, leftOut, dropped, notes }: ExportReport): string[] {
  return [
    `Wrote ${plural(written, 'rollout')} of ${formatCount(rollouts)} to ${out}.`,
    ...leftOut.map(describeLeftOut),
    ...dropped.map(describeDropped),
    ...notes,
  ];
}
