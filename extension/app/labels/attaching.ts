import { posix } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { portablePath, rolloutId } from '../../corpus/identity';
import { rolloutsOf } from '../../corpus/row-batch';
import { UserError } from '../../domain/errors';
import type { Job } from '../../domain/job';
import type { AttachPlan } from '../../domain/label-wording';
import { groupBy } from '../../domain/lists';
import type { RolloutId, RolloutText } from '../../domain/rollout';
import type { LabelledRollout } from '../../store/label-store';
import type { Dataset } from '../dataset';
import { renameInQueues } from '../review/queue-files';
import { findDetached } from './detached';

/** Equal for rollouts that differ in their image paths at most. */
const textKey = (content: RolloutText): string =>
  rolloutId({ ...content, images: content.images.map(() => '') });

const fileNames = ({ images }: RolloutText): string =>
  images.map((path) => posix.basename(portablePath(path))).join('\n');

/** The data set's distinct rollouts that have one of these texts. */
async function rolloutsWith(
  { corpus }: Dataset,
  texts: ReadonlyMap<string, unknown>,
  job: Job,
): Promise<LabelledRollout[]> {
  const found = new Map<RolloutId, LabelledRollout>();
  let done = 0;
  for (const batch of texts.size > 0 ? corpus.batches(corpus.allRows()) : []) {
    for (const [at, rollout] of rolloutsOf(batch)) {
      if (!texts.has(textKey(rollout))) continue;
      const id = rolloutId(rollout);
      found.set(id, { id, rollout, file: corpus.fileOf(batch.rows[at]).path });
    }
    job.report({ stage: 'Comparing rollouts', done: (done += batch.rows.length), total: corpus.rowCount });
    await nextTurn();
    job.signal.throwIfAborted();
  }
  return [...found.values()];
}

/** Pairs each detached rollout with the one that has its text. Where several have it, the images' file names must tell. */
async function findMoves(
  dataset: Dataset,
  job: Job,
): Promise<AttachPlan & { targets: Map<RolloutId, LabelledRollout> }> {
  const store = dataset.workbench.project.labels;
  const detached = await findDetached(dataset, job);
  const known = detached.flatMap((entry) => {
    const rollout = store.contentOf(entry.id);
    return rollout ? { ...entry, rollout } : [];
  });
  const byText = groupBy(known, ({ rollout }) => textKey(rollout));
  const candidates = groupBy(await rolloutsWith(dataset, byText, job), ({ rollout }) => textKey(rollout));
  const targets = new Map<RolloutId, LabelledRollout>();
  const moves = [...candidates].flatMap(([text, present]) => {
    const gone = byText.get(text) ?? [];
    return gone.flatMap(({ id, rollout, labels }) => {
      const fits = (other: { rollout: RolloutText }): boolean =>
        gone.length + present.length === 2 || fileNames(other.rollout) === fileNames(rollout);
      const [target, ...others] = present.filter(fits);
      if (!target || others.length > 0 || gone.filter(fits).length > 1) return [];
      targets.set(id, target);
      const question = rollout.question.slice(0, 300);
      return {
        from: id,
        to: target.id,
        question,
        labels,
        before: rollout.images,
        after: target.rollout.images,
      };
    });
  });
  const left = detached.filter(({ id, belongsHere }) => belongsHere && !targets.has(id)).length;
  return { moves, left, targets };
}

export async function planAttaching(dataset: Dataset, job: Job): Promise<AttachPlan> {
  const { moves, left } = await findMoves(dataset, job);
  return { moves, left };
}

/** Copies the labels to their new rollouts. With `previewed`, it does so only for those pairs. */
export async function attachLabels(
  dataset: Dataset,
  job: Job,
  previewed?: { from: RolloutId; to: RolloutId }[],
): Promise<AttachPlan> {
  const { moves, left, targets } = await findMoves(dataset, job);
  const isFound = ({ from, to }: { from: RolloutId; to: RolloutId }): boolean => targets.get(from)?.id === to;
  if (previewed && (previewed.length !== moves.length || !previewed.every(isFound)))
    throw new UserError('The data set or its labels changed after the preview. Preview it again.');
  if (moves.length === 0) return { moves, left };
  dataset.workbench.project.labels.attach(targets);
  dataset.workbench.notify('labels');
  await renameInQueues(dataset, (id) => targets.get(id)?.id ?? id);
  return { moves, left };
}
