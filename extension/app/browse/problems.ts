import { existsSync } from 'node:fs';
import type { Job } from '../../domain/job';
import { isEmptyMark, labelsOf } from '../../domain/marks';
import type { Problems } from '../../protocol/views';
import type { Dataset } from '../dataset';

const listedOrphans = 200;
const listedBadLines = 2000;

export async function findProblems(dataset: Dataset, job: Job): Promise<Problems> {
  const { corpus, workbench, inputs } = dataset;
  const { labels } = workbench.project;
  const damaged = corpus.files.filter((file) => file.badLineCount > 0);
  const badLines = damaged.map(({ path, badLines, badLineCount }) => ({
    file: path,
    count: badLineCount,
    first: badLines.slice(0, Math.ceil(listedBadLines / damaged.length)),
  }));

  const lastSeen = labels.lastSeen();
  const relevant = new Set(
    [...new Set(lastSeen.map(([, file]) => file))].filter(
      (file) => inputs.includes(file) || !existsSync(file),
    ),
  );
  const ids = relevant.size > 0 ? (await dataset.content(job)).ids : undefined;
  const marks = labels.all();
  const gone = lastSeen.filter(
    ([id, file]) => relevant.has(file) && ids?.rowsOf(id).length === 0 && !marks.get(id)?.every(isEmptyMark),
  );
  const orphans = gone.slice(0, listedOrphans).map(([id, file]) => {
    const { question = '', steps = [] } = labels.contentOf(id) ?? {};
    const own = labelsOf(marks.get(id) ?? [], workbench.annotator, steps.length);
    return {
      id,
      file,
      question: question.slice(0, 300),
      steps: steps.map(({ text }, step) => ({ text: text.slice(0, 200), label: own[step] })),
    };
  });
  return { badLines, orphans, orphanCount: gone.length };
}
