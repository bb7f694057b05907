import { setImmediate as nextTurn } from 'node:timers/promises';
import { UserError } from '../domain/errors';
import type { Job } from '../domain/job';
import type { ScoreSet } from '../domain/score-set';
import { plural } from '../domain/wording';
import type { Dataset } from './dataset';
import type { Workbench } from './workbench';

export const scoreStates = { unscored: 0, scored: 1, failed: 2 } as const;

export interface ModelColumns {
  /** For each step, and NaN where it has no score. */
  score: Float64Array;
  /** For each row, one of `scoreStates`. */
  state: Uint8Array;
}

const loaded = new WeakMap<Dataset, Map<string, ModelColumns & { seq: number }>>();

export function findScoreSet({ project }: Workbench, nameOrKey: string): ScoreSet {
  const named = project.scores.sets().filter(({ key, name }) => nameOrKey === key || nameOrKey === name);
  if (named.length === 1) return named[0];
  throw new UserError(
    `${plural(named.length, 'score set')} go by "${nameOrKey}". Take a key from \`prm-lens scores list\`.`,
  );
}

/** The set that the user chose, else the newest that a model made. */
export function chosenScoreSet({
  workbench,
  options,
}: Pick<Dataset, 'workbench' | 'options'>): ScoreSet | undefined {
  const sets = workbench.project.scores.sets();
  return sets.find((set) => set.key === options.scoreSet) ?? sets.find((set) => set.kind !== 'synthetic');
}

export function requireScoreSet(dataset: Dataset): ScoreSet {
  const set = chosenScoreSet(dataset);
  if (!set)
    throw new UserError('There are no model scores yet. Score the rollouts with a model, or import scores.');
  return set;
}

/** Deletes a score set from the project. The model can make it again. */
export function removeScoreSet(workbench: Workbench, key: string, openDatasets: Dataset[]): void {
  workbench.project.scores.remove(key);
  for (const dataset of openDatasets) loaded.get(dataset)?.delete(key);
  workbench.notify('scores');
}

/** A score set laid over the data set's columns. Later calls read only what has been stored since. */
export async function modelColumns(dataset: Dataset, key: string, job: Job): Promise<ModelColumns> {
  const { corpus, workbench } = dataset;
  const { ids } = await dataset.content(job);
  const sets = loaded.get(dataset) ?? new Map<string, ModelColumns & { seq: number }>();
  const model = sets.get(key) ?? {
    score: new Float64Array(corpus.stepCount).fill(NaN),
    state: new Uint8Array(corpus.rowCount),
    seq: 0,
  };
  loaded.set(dataset, sets.set(key, model));
  for (let page; (page = workbench.project.scores.page(key, model.seq)).length > 0; await nextTurn()) {
    job.signal.throwIfAborted();
    for (const { seq, rollout, scores } of page) {
      for (const row of ids.rowsOf(rollout)) {
        const usable = scores?.length === corpus.columns.steps[row];
        if (usable) model.score.set(scores, corpus.stepStart[row]);
        else model.score.fill(NaN, corpus.stepStart[row], corpus.stepStart[row + 1]);
        model.state[row] = usable ? scoreStates.scored : scoreStates.failed;
      }
      model.seq = seq;
    }
  }
  return model;
}
