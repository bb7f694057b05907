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

export function describeRestore({ time, damagedCopy }: { time: string; damagedCopy?: string }): string {
  return `Restored the labels as they were at ${time}.${damagedCopy ? ` The damaged file is kept as ${damagedCopy}.` : ''}`;
}
