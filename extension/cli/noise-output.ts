import type { NoiseReport, StepCount, SubsetNoise } from '../domain/review/noise-report';
import {
  corpusColumns,
  crossColumns,
  describeSample,
  describeSubset,
  levelColumns,
  measureNames,
  sourceColumns,
  stratumColumns,
  subsetColumns,
} from '../domain/review/noise-tables';
import { describePrior } from '../domain/review/suspicion';
import { cellTexts, type TextColumn } from '../domain/text-column';
import { textTable } from './output';

/** A cell's filter means something only in the editor that made it. */
export function noiseJson(report: NoiseReport, subset?: SubsetNoise): unknown {
  const withoutFilter = (_: string, value: unknown): unknown => {
    if (typeof value !== 'object' || value === null || !Object.hasOwn(value, 'filter')) return value;
    const cell = value as StepCount;
    return 'share' in cell ? { count: cell.count, share: cell.share } : cell.count;
  };
  return JSON.parse(JSON.stringify({ ...report, subset }, withoutFilter));
}

function table<Row>(title: string, columns: TextColumn<Row>[], rows: readonly Row[]): string {
  return `${title}\n${textTable(cellTexts(columns, rows))}`;
}

export function noiseText(report: NoiseReport, subset?: SubsetNoise): string {
  const { cross, sources } = report;
  return [
    [describeSample(report), ...report.notes].join('\n'),
    table(`By MC score, with η(k) for a ${describePrior(report.prior)}`, levelColumns, report.levels),
    table('By stratum', stratumColumns, report.strata),
    table('Weighted to the data set', corpusColumns(report.corpus), measureNames),
    subset &&
      `${table('BIS against random', subsetColumns(subset), measureNames)}\n${describeSubset(subset)}`,
    sources.length > 1 && table('By source', sourceColumns, sources),
    cross.model &&
      table(`MC against ${cross.model} at ${cross.threshold} against human`, crossColumns, cross.rows),
  ]
    .filter(Boolean)
    .join('\n\n');
}
