import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Job } from '../domain/job';
import type { Dataset } from './dataset';

export const scoreStates = { unscored: 0, scored: 1, failed: 2 } as const;

export interface ModelColumns {
  /** For each step, and NaN where it has no score. */
  score: Float64Array;
  /** For each row, one of `scoreStates`. */
  state: Uint8Array;
}

type Loaded = ModelColumns & { seq: number; created?: string | null };

const loaded = new WeakMap<Dataset, Map<string, Loaded>>();

/** A score set laid over the data set's columns. Later calls read only what has been stored since. */
export async function modelColumns(dataset: Dataset, key: string, job: Job): Promise<ModelColumns> {
  const { corpus, workbench } = dataset;
  const { ids } = await dataset.content(job);
  const sets = loaded.get(dataset) ?? new Map<string, Loaded>();
  const created = workbench.project.scores.createdAt(key);
  if (sets.get(key)?.created !== created) sets.delete(key);
  const model = sets.get(key) ?? {
    score: new Float64Array(corpus.stepCount).fill(NaN),
    state: new Uint8Array(corpus.rowCount),
    seq: 0,
    created,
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
