import { formatCount } from '../wording';

export function describeProgress({
  labelled,
  skipped,
  total,
}: Record<'labelled' | 'skipped' | 'total', number>): string {
  const skips = skipped > 0 ? `, ${formatCount(skipped)} skipped` : '';
  return `${formatCount(labelled)} of ${formatCount(total)} labelled${skips}`;
}
