import { formatCount, plural } from './wording';

export function describeBenchExport(
  counts: Record<'written' | 'partial' | 'skipped' | 'untouched', number>,
): string {
  const { written, partial, skipped, untouched } = counts;
  const leftOut = `${formatCount(partial)} partly labelled, ${formatCount(skipped)} skipped, ${formatCount(untouched)} unlabelled`;
  return `Wrote ${plural(written, 'fully labelled rollout')}. Left out ${formatCount(partial + skipped + untouched)}: ${leftOut}.`;
}

export function describeImport({ read, added }: { read: number; added: number }): string {
  return `Read ${plural(read, 'label event')}: ${formatCount(added)} new, ${formatCount(read - added)} already here.`;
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
