import { fileLabel } from '../../corpus/source-files';
import type { Job } from '../../domain/job';
import { isEmptyMark } from '../../domain/marks';
import type { DetachedList, Problems } from '../../protocol/views';
import type { Dataset } from '../dataset';
import { findDetached, type DetachedRollout } from '../labels/detached';

const listedRollouts = 200;
const listedBadLines = 2000;

function listOf({ workbench }: Dataset, detached: DetachedRollout[]): DetachedList {
  const { labels } = workbench.project;
  const first = detached.slice(0, listedRollouts).map(({ id, file }) => {
    const content = labels.contentOf(id);
    const marks = labels
      .marksOf(id)
      .filter((mark) => !isEmptyMark(mark))
      .map(({ step, label, annotator, note, skip }) => {
        const text = step === null ? undefined : content?.steps.at(step)?.text.slice(0, 200);
        return { step, label, annotator, note, skip, text };
      })
      .sort((a, b) => (a.step ?? -1) - (b.step ?? -1));
    return { id, file, question: content?.question.slice(0, 300), marks };
  });
  return { count: detached.length, first };
}

export async function findProblems(dataset: Dataset, job: Job): Promise<Problems> {
  const damaged = dataset.corpus.files.filter((file) => file.badLineCount > 0);
  const badLines = damaged.map((file) => ({
    file: fileLabel(file),
    unit: file.unit ?? 'line',
    count: file.badLineCount,
    first: file.badLines.slice(0, Math.ceil(listedBadLines / damaged.length)),
  }));

  const all = await findDetached(dataset, job);
  const [detached, ofLostFiles] = [true, false].map((here) =>
    listOf(
      dataset,
      all.filter(({ belongsHere }) => belongsHere === here),
    ),
  );
  return { badLines, detached, ofLostFiles };
}
