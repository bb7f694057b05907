import { describeLeftOut } from '../domain/export-report';
import { tableOneColumns, type TableOne } from '../domain/table-one';
import { formatCount } from '../domain/wording';
import type { DatasetStatistics, SelectionPreview } from '../protocol/calls/select';
import { textTable } from './output';

const titles = tableOneColumns.map(({ title }) => title);
const cellsOf = (row: TableOne): string[] => tableOneColumns.map(({ text }) => text(row));

export function statisticsText({ all, sources }: DatasetStatistics): string {
  return textTable([
    ['Source', ...titles, 'Unsampled steps', 'Skipped lines'],
    ...[...sources, ['All', all] as const].map(([name, row]) => [
      name,
      ...cellsOf(row),
      formatCount(row.unsampledSteps),
      formatCount(row.skippedLines),
    ]),
  ]);
}

export function previewText({ sources, full, subsets, leftOut, notes }: SelectionPreview): string {
  const bySource = textTable([
    [
      'Source',
      'Ranked',
      'Kept',
      'Mixed',
      'All positive',
      'All negative',
      'Score at cut',
      'Tied',
      'Tied and kept',
    ],
    ...sources.map(({ name, ranked, kept, scoreAtCut, tied, tiedKept }) => [
      name,
      ...[ranked, kept.rollouts, kept.mixed, kept.allPositive, kept.allNegative].map(formatCount),
      ...(scoreAtCut === undefined
        ? ['–', '–', '–']
        : [scoreAtCut.toFixed(4), formatCount(tied), formatCount(tiedKept)]),
    ]),
  ]);
  const tableOne = textTable([
    ['Set', ...titles, 'In this subset'],
    ['Full', ...cellsOf(full), formatCount(subsets[0].rollouts)],
    ...subsets.map((subset) => [subset.name, ...cellsOf(subset), formatCount(subset.overlap.both)]),
  ]);
  return [bySource, '', tableOne, ...leftOut.map(describeLeftOut), ...notes].join('\n');
}
