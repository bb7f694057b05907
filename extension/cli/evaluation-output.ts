import type { MetricTable } from '../domain/evaluation/evaluation';
import {
  describeEvaluation,
  metricColumns,
  reportMarkdown,
  reportTables,
  type EvaluationReport,
} from '../domain/evaluation/report';
import { toCsv, toLatex } from '../domain/table-text';
import { cellTexts } from '../domain/text-column';
import { textTable } from './output';

/** The headline figures as plain fractions. `table` has them all again, with their intervals. */
function tableJson({ sources, weightedF1, pooled }: MetricTable): object {
  return {
    weightedF1: weightedF1.value,
    pooledF1: pooled.macroF1.value,
    positiveF1: pooled.positiveF1.value,
    negativeF1: pooled.negativeF1.value,
    auc: pooled.auc.value,
    sources: Object.fromEntries(sources.map(({ name, macroF1 }) => [name, macroF1.value])),
    table: { sources, weightedF1, pooled },
  };
}

export function evaluationJson({ models, difference, labels, leftOut, notes }: EvaluationReport): object {
  const [first, against] = models.map((model) => {
    const { name, threshold, confusion, calibration } = model;
    const used =
      threshold.kind === 'cross-validated'
        ? { foldThresholds: threshold.values }
        : { threshold: threshold.values[0] };
    return { name, ...used, thresholdKind: threshold.kind, ...tableJson(model), confusion, calibration };
  });
  const { steps, questions } = models[0].pooled;
  return {
    ...first,
    against,
    difference: difference && tableJson(difference),
    steps,
    questions,
    labels,
    leftOut,
    notes,
  };
}

export function evaluationText(
  report: EvaluationReport,
  format: 'text' | 'markdown' | 'latex' | 'csv',
): string {
  const tables = reportTables(report);
  if (format === 'markdown') return reportMarkdown(report).trimEnd();
  if (format === 'csv') {
    const columns = metricColumns();
    const rows = tables.flatMap(({ title, rows }) =>
      rows.map((row) => [title, ...columns.map(({ text, value }) => (value ?? text)(row))]),
    );
    return toCsv([['Model', ...columns.map(({ title }) => title)], ...rows])
      .replaceAll('\r', '')
      .trimEnd();
  }
  const blocks = tables.map(({ title, rows, signed }) => {
    const cells = cellTexts(metricColumns({ signed }), rows);
    return format === 'latex'
      ? `% ${title.replace(/\s/g, ' ')}\n${toLatex(cells).trimEnd()}`
      : `${title}\n${textTable(cells)}`;
  });
  return [...blocks, format === 'text' ? describeEvaluation(report).join('\n') : []].flat().join('\n\n');
}
