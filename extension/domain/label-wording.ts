import { sumOf } from './lists';
import type { RolloutId } from './rollout';
import { formatCount, plural } from './wording';

export interface DetachedCount {
  rollouts: number;
  labels: number;
}

/** No sentence, or one, for the end of a report. */
export function describeDetached(count: DetachedCount | undefined): string[] {
  if (!count) return [];
  return [
    `Not used: ${plural(count.labels, 'label')} of ${plural(count.rollouts, 'rollout')} that the data set does not hold. Where only image paths changed, run "Attach Labels Again…" or "prm-lens labels attach".`,
  ];
}

export interface AttachPlan {
  /** `before` and `after` are the image paths. */
  moves: {
    from: RolloutId;
    to: RolloutId;
    question: string;
    labels: number;
    before: string[];
    after: string[];
  }[];
  /** Detached rollouts whose text matches no rollout, or several. */
  left: number;
}

const previewedMoves = 5;

export function describeAttaching({ moves, left }: AttachPlan, done: boolean): string {
  const rest = `${plural(left, 'detached rollout matches', 'detached rollouts match')} no single rollout by text.`;
  if (moves.length === 0) return left > 0 ? `Nothing can be attached: ${rest}` : 'No label is detached.';
  const labels = plural(
    sumOf(moves, (move) => move.labels),
    'label',
  );
  const rollouts = `${plural(moves.length, 'rollout')} whose image paths changed`;
  return `${done ? `Attached ${labels}` : `${labels} can be attached`} to ${rollouts}.${left > 0 ? ` ${rest}` : ''}`;
}

export function describeMoves({ moves }: AttachPlan): string[] {
  const lines = moves
    .slice(0, previewedMoves)
    .map(({ before, after }) => `${before.join(', ')} → ${after.join(', ')}`);
  return moves.length > lines.length
    ? [...lines, `and ${formatCount(moves.length - lines.length)} more`]
    : lines;
}

export interface BenchExport {
  written: number;
  /** Left out because some of their steps have no label, or because they were skipped. */
  partial: number;
  skipped: number;
  /** Left out because none of their steps has a label. */
  untouched: number;
  detached?: DetachedCount;
}

export function describeBenchExport({ written, partial, skipped, untouched, detached }: BenchExport): string {
  const leftOut = `${formatCount(partial)} partly labelled, ${formatCount(skipped)} skipped, ${formatCount(untouched)} unlabelled`;
  return [
    `Wrote ${plural(written, 'fully labelled rollout')}. Left out ${formatCount(partial + skipped + untouched)}: ${leftOut}.`,
    ...describeDetached(detached),
  ].join(' ');
}

export interface Imported {
  read: number;
  added: number;
  /** The imported rollouts that this project has not seen in any data set. */
  unmatched: number;
}

export function describeImport({ read, added, unmatched }: Imported): string {
  const counts = `Read ${plural(read, 'label event')}: ${formatCount(added)} new, ${formatCount(read - added)} already here.`;
  if (unmatched === 0) return counts;
  return `${counts} ${plural(unmatched, 'of their rollouts is', 'of their rollouts are')} in no data set seen so far, and listed under Problems until one with the same text and image paths is opened.`;
}

export interface Restored {
  /** When the backup was made, where there was one. */
  time?: string;
  salvaged: number;
  damagedCopy?: string;
}

export function describeRestore({ time, salvaged, damagedCopy }: Restored): string {
  const rescued = `${plural(salvaged, 'label event')} that could still be read from the damaged file`;
  const restored = time ? `the backup of ${time}${damagedCopy ? `, and ${rescued}` : ''}` : rescued;
  return `Restored ${restored}.${damagedCopy ? ` That file is kept as ${damagedCopy}.` : ''}`;
}
