import { fewestQuestions } from '../bootstrap';
import { escapeMarkdown, toMarkdown } from '../table-text';
import { cellTexts, type TextColumn } from '../text-column';
import { formatCount, plural } from '../wording';
import { type Evaluation, type Figure, type MetricRow, type MetricTable } from './evaluation';
import { metricNames, type CellName, type MetricName } from './metrics';
import type { Threshold } from './thresholds';

export interface EvaluationReport extends Evaluation {
  /** Whose labels the models were judged against. */
  labels: string;
  leftOut: { neutral: number; unscored: number; disputed: number };
  notes: string[];
  /** For each model, the filter that opens a cell of its confusion matrix. Predictions alone have none. */
  filters?: Record<CellName, string>[];
}

export type ReportRow = Pick<MetricRow, 'name' | 'steps'> & Partial<MetricRow> & { overall?: true };

const metricTitles: Record<MetricName, string> = {
  macroF1: 'Macro F1',
  positiveF1: 'Positive F1',
  negativeF1: 'Negative F1',
  auc: 'AUC',
};

/** In per cent, as the papers print them. A difference has its sign. */
export function formatFigure(value: number | null | undefined, signed = false): string {
  if (value === null || value === undefined) return '–';
  const digits = (Math.abs(value) * 100).toFixed(2);
  return Number(digits) === 0 ? digits : `${value < 0 ? '-' : signed ? '+' : ''}${digits}`;
}

export function formatRange({ interval }: Partial<Figure> = {}, signed = false): string {
  return interval
    ? `${formatFigure(interval.low, signed)}${signed ? ' to ' : '–'}${formatFigure(interval.high, signed)}`
    : '–';
}

export function reportRows({ sources, weightedF1, pooled }: MetricTable): ReportRow[] {
  return [
    ...sources,
    { name: 'Overall, weighted', steps: pooled.steps, macroF1: weightedF1, overall: true },
    { ...pooled, name: 'Overall, pooled', overall: true },
  ];
}

export function metricColumns({ signed = false, intervals = true } = {}): TextColumn<ReportRow>[] {
  return [
    { title: 'Source', text: ({ name }) => name },
    { title: 'Steps', text: ({ steps }) => formatCount(steps), value: ({ steps }) => steps },
    ...metricNames.flatMap((name): TextColumn<ReportRow>[] => {
      const title = metricTitles[name];
      const figure: TextColumn<ReportRow> = {
        title,
        text: (row) => formatFigure(row[name]?.value, signed),
        value: (row) => row[name]?.value ?? '',
      };
      const interval: TextColumn<ReportRow> = {
        title: '95 % interval',
        text: (row) => formatRange(row[name], signed),
        value: (row) =>
          row[name]?.interval ? JSON.stringify([row[name].interval.low, row[name].interval.high]) : '',
      };
      return intervals ? [figure, interval] : [figure];
    }),
  ];
}

export function describeThreshold({ kind, values }: Threshold): string {
  if (kind === 'fixed') return `fixed threshold ${values[0]}`;
  if (kind === 'tuned-on-test') return `threshold ${values[0]}, tuned on test`;
  const [low, high] = [Math.min(...values), Math.max(...values)];
  return `threshold ${low === high ? low : `${low} to ${high}`}, cross-validated in ${values.length} folds by question`;
}

/** What was judged, what was left out, and what limits the figures. */
export function describeEvaluation({ models, labels, leftOut, notes }: EvaluationReport): string[] {
  const [{ pooled, threshold, sources }] = models;
  const reasons = [
    [leftOut.neutral, 'neutral'],
    [leftOut.unscored, models.length > 1 ? 'without a score from both' : 'without a score'],
    [leftOut.disputed, 'on which annotators have no majority'],
  ] as const;
  const omitted = reasons.flatMap(([count, reason]) => (count > 0 ? `${formatCount(count)} ${reason}` : []));
  return [
    `${plural(pooled.steps, 'step')} of ${plural(pooled.questions, 'question')}, against ${labels}.` +
      (omitted.length > 0 ? ` Left out: ${omitted.join(', ')}.` : ''),
    'Figures are in per cent. Intervals come from a bootstrap by question, with the threshold held.' +
      (sources.some(({ questions }) => questions < fewestQuestions)
        ? ` A row with fewer than ${fewestQuestions} questions has none.`
        : ''),
    ...(threshold.kind === 'tuned-on-test'
      ? [
          'The threshold was tuned on the labels that it is judged by, as in the BIS paper, which flatters F1.',
        ]
      : []),
    ...notes,
  ];
}

/** Each model's table, then their difference. A title names the threshold, so that a copy never loses it. */
export function reportTables({
  models,
  difference,
}: Evaluation): { title: string; rows: ReportRow[]; signed: boolean }[] {
  return [
    ...models.map((model) => ({
      title: `${model.name}: ${describeThreshold(model.threshold)}`,
      rows: reportRows(model),
      signed: false,
    })),
    ...(difference
      ? [
          {
            title: `${models[0].name} minus ${models[1].name}, paired`,
            rows: reportRows(difference),
            signed: true,
          },
        ]
      : []),
  ];
}

export function reportMarkdown(report: EvaluationReport): string {
  const tables = reportTables(report).map(
    ({ title, rows, signed }) =>
      `## ${escapeMarkdown(title)}\n\n${toMarkdown(cellTexts(metricColumns({ signed }), rows))}`,
  );
  return `${[...tables, describeEvaluation(report).map(escapeMarkdown).join(' ')].join('\n')}\n`;
}
