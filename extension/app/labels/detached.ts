import { existsSync } from 'node:fs';
import { sep } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { roleAt } from '../../domain/evalset/places';
import type { Job } from '../../domain/job';
import type { DetachedCount } from '../../domain/label-wording';
import { groupBy, sumOf } from '../../domain/lists';
import { isEmptyMark } from '../../domain/marks';
import type { RolloutId } from '../../domain/rollout';
import type { Dataset } from '../dataset';
import { unlessProjectFails } from '../project-failure';

/** A rollout that has marks, and is not in the data set. */
export interface DetachedRollout {
  id: RolloutId;
  /** Where it was last seen. Imported labels that never met their rollout have none. */
  file?: string;
  /** False where its file has gone and nothing ties it to this data set. */
  belongsHere: boolean;
  /** Of all annotators. */
  labels: number;
}

const rowsAtOnce = 500;

/** Stores the text and the file of imported or moved rollouts, so that they are missed here if they later change. */
async function recordSightings(dataset: Dataset, rows: { id: RolloutId; row: number }[]): Promise<void> {
  const { corpus, workbench } = dataset;
  for (let start = 0; start < rows.length; start += rowsAtOnce) {
    const part = rows.slice(start, start + rowsAtOnce);
    // A project that is read-only is still read.
    unlessProjectFails(() =>
      workbench.project.labels.saveRollouts(
        part.map(({ id, row }) => ({ id, file: corpus.fileOf(row).path, rollout: corpus.read(row) })),
      ),
    );
    await nextTurn();
  }
}

/** Leaves out the rollouts of other data sets whose files are still there. */
export async function findDetached(dataset: Dataset, job: Job): Promise<DetachedRollout[]> {
  const store = dataset.workbench.project.labels;
  // An eval set keeps its own labels.
  if (roleAt(dataset.paths) || store.all().size === 0) return [];
  const { ids } = await dataset.content(job);
  const [log, places] = [store.read(), store.places()];
  const isMarked = (id: RolloutId): boolean => !log.marksOf(id).every(isEmptyMark);
  const isAttached = (id: RolloutId): boolean => {
    const target = places.get(id)?.attachedTo;
    const copies = new Set(target && log.eventsOf(target).map(({ time, step }) => `${time} ${step}`));
    return log.eventsOf(id).every(({ time, step }) => copies.has(`${time} ${step}`));
  };
  const detached: DetachedRollout[][] = [];
  const sightings: { id: RolloutId; row: number }[][] = [];
  for (const [file, labelled] of groupBy(log.current.keys(), (id) => places.get(id)?.file)) {
    const isInput = file !== undefined && dataset.inputs.includes(file);
    if (file !== undefined && !isInput && existsSync(file)) continue;
    const found = labelled.flatMap((id) =>
      ids
        .rowsOf(id)
        .slice(0, 1)
        .map((row) => ({ id, row })),
    );
    const missing = labelled.filter((id) => ids.rowsOf(id).length === 0 && isMarked(id) && !isAttached(id));
    // While some of a renamed file's rollouts are missing, the old name is what ties them to those that were found.
    if (file === undefined || (!isInput && missing.length === 0)) sightings.push(found);
    const belongsHere =
      !file || isInput || found.length > 0 || dataset.paths.some((path) => file.startsWith(path + sep));
    const labelsOn = (id: RolloutId): number => log.marksOf(id).filter(({ label }) => label !== null).length;
    detached.push(missing.map((id) => ({ id, file, belongsHere, labels: labelsOn(id) })));
  }
  await recordSightings(dataset, sightings.flat());
  return detached.flat();
}

/** For a report on the data set's labels. Undefined where none is detached. */
export async function countDetached(dataset: Dataset, job: Job): Promise<DetachedCount | undefined> {
  const own = (await findDetached(dataset, job)).filter(({ belongsHere }) => belongsHere);
  return own.length > 0 ? { rollouts: own.length, labels: sumOf(own, ({ labels }) => labels) } : undefined;
}
