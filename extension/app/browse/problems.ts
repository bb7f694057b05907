import { existsSync } from 'node:fs';
import { fileLabel } from '../../corpus/source-files';
import type { Job } from '../../domain/job';
import { isEmptyMark, labelsOf } from '../../domain/marks';
import type { RolloutId } from '../../domain/rollout';
import type { Problems } from '../../protocol/views';
import type { Dataset } from '../dataset';

const listedOrphans = 200;
const listedBadLines = 2000;

const knownOrphans = new WeakMap<Dataset, [RolloutId, string][]>();

/** Each with the file that it was last seen in. A rollout goes only when files change, so a snapshot is searched once. */
export function orphansOf(dataset: Dataset): [RolloutId, string][] {
  const ids = dataset.contentIfReady?.ids;
  const known = knownOrphans.get(dataset);
  if (known || !ids) return known ?? [];
  const { labels } = dataset.workbench.project;
  const lastSeen = labels.lastSeen();
  const files = [...new Set(lastSeen.map(([, file]) => file))];
  const relevant = new Set(files.filter((file) => dataset.inputs.includes(file) || !existsSync(file)));
  const marks = labels.all();
  const orphans = lastSeen.filter(
    ([id, file]) => relevant.has(file) && ids.rowsOf(id).length === 0 && !marks.get(id)?.every(isEmptyMark),
  );
  knownOrphans.set(dataset, orphans);
  return orphans;
}

export async function findProblems(dataset: Dataset, job: Job): Promise<Problems> {
  const { corpus, workbench } = dataset;
  const { labels } = workbench.project;
  const damaged = corpus.files.filter((file) => file.badLineCount > 0);
  const badLines = damaged.map((file) => ({
    file: fileLabel(file),
    unit: file.unit ?? 'line',
    count: file.badLineCount,
    first: file.badLines.slice(0, Math.ceil(listedBadLines / damaged.length)),
  }));

  await dataset.content(job);
  const gone = orphansOf(dataset);
  const marks = labels.all();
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
