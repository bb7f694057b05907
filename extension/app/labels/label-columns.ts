import { noLabel } from '../../corpus/columns';
import type { Job } from '../../domain/job';
import type { LabelEvent } from '../../domain/marks';
import type { Dataset } from '../dataset';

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

export interface LabelColumns {
  /** For each step: 1, 0, −1 or `noLabel`. */
  label: Int8Array;
  /** For each row: how many of its steps have a label, and whether it was skipped. */
  labelled: Uint16Array;
  skipped: Uint8Array;
}

export async function labelColumns(
  dataset: Dataset,
  job: Job,
  annotator = dataset.workbench.annotator,
): Promise<LabelColumns> {
  const { stepCount, rowCount, stepStart, columns } = dataset.corpus;
  const label = new Int8Array(stepCount).fill(noLabel);
  const labelled = new Uint16Array(rowCount);
  const skipped = new Uint8Array(rowCount);
  await forEachMarkedRow(dataset, job, (row, marks) => {
    for (const mark of marks) {
      if (mark.annotator !== annotator) continue;
      if (mark.skip) skipped[row] = 1;
      if (mark.step === null || mark.label === null || mark.step >= columns.steps[row]) continue;
      label[stepStart[row] + mark.step] = mark.label;
      labelled[row]++;
    }
  });
  return { label, labelled, skipped };
}
