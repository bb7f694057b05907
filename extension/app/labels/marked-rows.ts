import type { Job } from '../../domain/job';
import { labelsOf, skipReason, type LabelEvent } from '../../domain/marks';
import type { StepLabel } from '../../domain/rollout';
import type { Dataset } from '../dataset';

export type RowState = 'unlabelled' | 'partial' | 'labelled' | 'skipped';

/** Visits the marks of each of the data set's rows that has any. Without labels, no row needs identifying. */
export async function forEachMarkedRow(
  dataset: Dataset,
  job: Job,
  visit: (row: number, marks: readonly LabelEvent[]) => void,
): Promise<void> {
  const { labels } = dataset.workbench.project;
  if (labels.all().size === 0) return;
  const { ids } = await dataset.content(job);
  for (const [id, marks] of labels.all()) {
    for (const row of ids.rowsOf(id)) visit(row, marks);
  }
}

/** Visits each row that one annotator has labelled a step of, or skipped. A step without a label has null. */
export function forEachLabelledRow(
  dataset: Dataset,
  job: Job,
  visit: (row: number, labels: (StepLabel | null)[], state: RowState) => void,
  annotator = dataset.workbench.annotator,
): Promise<void> {
  const { steps } = dataset.corpus.columns;
  return forEachMarkedRow(dataset, job, (row, marks) => {
    const labels = labelsOf(marks, annotator, steps[row]);
    if (skipReason(marks, annotator) !== undefined) visit(row, labels, 'skipped');
    else if (labels.some((label) => label !== null))
      visit(row, labels, labels.includes(null) ? 'partial' : 'labelled');
  });
}
