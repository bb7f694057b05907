import { UserError } from '../../domain/errors';
import type { Job } from '../../domain/job';
import type { DetachedCount } from '../../domain/label-wording';
import type { Choice } from '../../protocol/calls/evaluation';
import type { Dataset } from '../dataset';
import { countDetached } from '../labels/detached';
import { forEachMarkedRow } from '../labels/marked-rows';
import { projectVerdicts } from '../review/verdicts';
import { labelledIn, type LabelledSteps } from './judging';

export interface HumanLabels extends LabelledSteps {
  name: string;
  /** How many steps have labels and no majority. */
  disputed: number;
  /** The steps that a review queue chose. */
  queued: Set<number>;
  detached?: DetachedCount;
}

const fileLabels = { id: 'file', name: "the file's labels" };
const projectLabels = { id: 'project', name: "this project's labels" };
const labelsBy = (annotator: string): Choice => ({ id: annotator, name: `the labels of ${annotator}` });

export async function labelChoices(dataset: Dataset, job: Job): Promise<Choice[]> {
  const annotators = new Set<string>();
  await forEachMarkedRow(dataset, job, (_, marks) => {
    for (const { label, annotator } of marks) if (label !== null) annotators.add(annotator);
  });
  return [
    dataset.corpus.hasFileLabels ? fileLabels : [],
    annotators.size > 0 ? projectLabels : [],
    annotators.size > 1 ? [...annotators].sort().map(labelsBy) : [],
  ].flat();
}

/** `whose` is `file`, `project` or an annotator's name. Without it, the file's labels come first. */
export async function humanLabels(
  dataset: Dataset,
  whose: string | undefined,
  job: Job,
): Promise<HumanLabels> {
  const { corpus } = dataset;
  const id = whose ?? (corpus.hasFileLabels ? fileLabels : projectLabels).id;
  if (id === fileLabels.id) {
    if (!corpus.hasFileLabels) throw new UserError("This data set's files hold no step labels.");
    return { ...labelledIn(corpus.columns.fileLabel), name: fileLabels.name, disputed: 0, queued: new Set() };
  }
  const everyone = id === projectLabels.id;
  const verdicts = await projectVerdicts(dataset, everyone ? 'majority' : { annotator: id }, job);
  const settled = verdicts.filter(({ label }) => label !== undefined);
  const queued = settled.filter(({ votes }) =>
    votes.some(({ queue }) => queue && /^(hunt|estimate)-/.test(queue)),
  );
  return {
    name: (everyone ? projectLabels : labelsBy(id)).name,
    index: new Uint32Array(settled.map(({ index }) => index)),
    label: new Int8Array(settled.map(({ label }) => label ?? 0)),
    disputed: verdicts.length - settled.length,
    queued: new Set(queued.map(({ index }) => index)),
    detached: await countDetached(dataset, job),
  };
}
