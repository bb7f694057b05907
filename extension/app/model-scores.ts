import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Corpus } from '../corpus/corpus';
import type { Job } from '../domain/job';
import { describeStale, fitsImages } from '../domain/score-results';
import type { ScoreResult } from '../domain/score-set';
import type { Dataset } from './dataset';
import type { ImageDigests } from './image-digests';

/** A `stale` row has scores only for other images than it has now, and they are not used. */
export const scoreStates = { unscored: 0, scored: 1, failed: 2, stale: 3 } as const;

export interface ModelColumns {
  /** For each step, and NaN where it has no score. */
  score: Float64Array;
  /** For each row, one of `scoreStates`. */
  state: Uint8Array;
  /** 1 for each row whose result says which images it is of. */
  hasDigest: Uint8Array;
  /** 1 for each row that has been scored with other images since it got these scores. */
  hasLater: Uint8Array;
}

interface Loaded extends ModelColumns {
  seq: number;
  /** Differs once the set has been deleted, or an image has changed. */
  basis: string;
}

const loaded = new WeakMap<ImageDigests, Map<string, Loaded>>();

function columnsSoFar({ corpus, workbench, imageDigests }: Dataset, key: string): Loaded {
  const sets = loaded.get(imageDigests) ?? new Map<string, Loaded>();
  const basis = `${workbench.project.scores.createdAt(key)} ${imageDigests.changes}`;
  const known = sets.get(key);
  if (known?.basis === basis) return known;
  const model = {
    score: new Float64Array(corpus.stepCount).fill(NaN),
    state: new Uint8Array(corpus.rowCount),
    hasDigest: new Uint8Array(corpus.rowCount),
    hasLater: new Uint8Array(corpus.rowCount),
    seq: 0,
    basis,
  };
  loaded.set(imageDigests, sets.set(key, model));
  return model;
}

function applyResult(model: Loaded, corpus: Corpus, row: number, result: ScoreResult, fits: boolean): void {
  const { scores } = result;
  // An error says nothing of other images, and hides no score.
  if (!scores && (!fits || model.state[row] === scoreStates.scored)) return;
  model.hasLater[row] = Number(!fits);
  if (!fits && model.hasDigest[row]) return;
  const usable = fits && scores?.length === corpus.columns.steps[row];
  if (usable) model.score.set(scores, corpus.stepStart[row]);
  else model.score.fill(NaN, corpus.stepStart[row], corpus.stepStart[row + 1]);
  model.state[row] = usable ? scoreStates.scored : fits ? scoreStates.failed : scoreStates.stale;
  model.hasDigest[row] = Number(fits && result.imageDigest !== undefined);
}

/** A score set laid over the data set's columns. Later calls read only what has been stored since. */
export async function modelColumns(dataset: Dataset, key: string, job: Job): Promise<ModelColumns> {
  const { corpus, workbench, imageDigests } = dataset;
  const { ids } = await dataset.content(job);
  await imageDigests.recheckIfDue(job);
  const model = columnsSoFar(dataset, key);
  const wholeSet = model.seq === 0;
  let done = 0;
  // The images are checked page by page, and each page would start a progress bar of its own.
  const paged: Job = {
    ...job,
    report: (progress) => job.report({ ...progress, done, total: corpus.rowCount }),
  };
  try {
    for (let page; (page = workbench.project.scores.page(key, model.seq)).length > 0; await nextTurn()) {
      job.signal.throwIfAborted();
      const rowsOf = page.map(({ rollout }) => ids.rowsOf(rollout));
      const withImages = rowsOf.filter((_, at) => page[at].imageDigest).flat();
      await imageDigests.learn(withImages, paged);
      done = Math.min(corpus.rowCount, done + withImages.length);
      for (const [at, result] of page.entries()) {
        // Another call may have gone ahead meanwhile.
        if (result.seq <= model.seq) continue;
        for (const row of rowsOf[at])
          applyResult(model, corpus, row, result, fitsImages(result, imageDigests.of(row)));
        model.seq = result.seq;
      }
    }
  } finally {
    // Not each second while a job's scores arrive: that job saves at its end.
    if (wholeSet) await imageDigests.save();
  }
  return model;
}

export function countRows({ state }: ModelColumns, wanted: number): number {
  return state.reduce((sum, each) => sum + Number(each === wanted), 0);
}

/** A sentence for each set that has been read for this data set and has stale scores. */
export async function staleScoreWarnings(dataset: Dataset, job: Job): Promise<string[]> {
  const warnings: string[] = [];
  for (const [key, model] of loaded.get(dataset.imageDigests) ?? []) {
    if (!model.state.includes(scoreStates.stale)) continue;
    // They may have been scored again since.
    const stale = countRows(await modelColumns(dataset, key, job), scoreStates.stale);
    const set = dataset.workbench.project.scores.sets().find((each) => each.key === key);
    if (set && stale > 0) warnings.push(describeStale(stale, set.name));
  }
  return warnings;
}
