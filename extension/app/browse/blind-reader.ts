import { rolloutId } from '../../corpus/identity';
import { isEmptyMark, labelsOf, skipReason, type LabelEvent } from '../../domain/marks';
import type { RolloutId } from '../../domain/rollout';
import type { BlindListItem, BlindView } from '../../protocol/views';
import type { Dataset } from '../dataset';
import { unlessProjectFails } from '../project-failure';
import { questionPreview } from './question-preview';

/**
 * All that a blind view may know: a rollout's text and images, and the annotator's own marks. Its result types have
 * no place for a score. With `scopes` it gives only the marks made in those, since one from a Hunt tells of a low score.
 */
export class BlindReader {
  constructor(
    private readonly dataset: Dataset,
    private readonly scopes?: readonly string[],
  ) {}

  marks(id: RolloutId): LabelEvent[] {
    const { project, annotator } = this.dataset.workbench;
    return (unlessProjectFails(() => project.labels.read().marksOf(id, this.scopes)) ?? [])
      .filter((mark) => mark.annotator === annotator && !isEmptyMark(mark))
      .map((mark) => (this.scopes ? mark : { ...mark, queue: undefined }));
  }

  view(row: number, lastStep = Infinity): BlindView {
    const { corpus, workbench, shown } = this.dataset;
    const rollout = corpus.read(row);
    const id = rolloutId(rollout);
    const file = corpus.fileOf(row);
    shown.add(id, { rollout, file });
    const { question, prompt, answer, images } = rollout;
    return {
      ...{ id, row, source: corpus.sourceOf(row), file: file.path, line: corpus.columns.line[row] },
      ...{ question, prompt, answer, images, blind: true, annotator: workbench.annotator },
      steps: rollout.steps.slice(0, lastStep + 1).map(({ text }) => ({ text })),
      marks: this.marks(id).filter(({ step }) => (step ?? 0) <= lastStep),
    };
  }

  listItem(row: number, rollout = this.dataset.corpus.read(row), id = rolloutId(rollout)): BlindListItem {
    const { corpus, workbench } = this.dataset;
    const marks = this.marks(id);
    const labels = labelsOf(marks, workbench.annotator, rollout.steps.length);
    return {
      row,
      source: corpus.sourceOf(row),
      line: corpus.columns.line[row],
      question: questionPreview(this.dataset, row, rollout),
      steps: labels.length,
      labelled: labels.filter((label) => label !== null).length,
      skipped: skipReason(marks, workbench.annotator) !== undefined,
    };
  }
}
