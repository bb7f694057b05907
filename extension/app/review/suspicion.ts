import { unknownCount } from '../../corpus/columns';
import type { Job } from '../../domain/job';
import { isLowMc } from '../../domain/mc';
import { logOdds, modelDoubt, pseudoPositive, usualTrials } from '../../domain/review/suspicion';
import type { Dataset } from '../dataset';
import { modelColumns } from '../model-scores';
import { scoreSetInUse } from '../score-choice';
import { priorOf } from './stratum-counts';

export interface Suspects {
  /** The low-MC positives, and the other positives that the model calls negative. Ascending. */
  steps: Uint32Array;
  /** The log-odds of η plus the model's doubt, for an index of the step columns. */
  suspicionOf: (step: number) => number;
  model?: { name: string; threshold: number; score: Float64Array };
}

export async function findSuspects(dataset: Dataset, job: Job): Promise<Suspects> {
  const { corpus, workbench, options } = dataset;
  const set = await scoreSetInUse(dataset, job);
  const { threshold } = options;
  const model = set && {
    name: set.name,
    threshold,
    score: (await modelColumns(dataset, set.key, job)).score,
  };
  const { lowMcCutoff } = workbench.settings;
  const steps: number[] = [];
  for (let step = 0; step < corpus.stepCount; step++) {
    const mc = corpus.measuredMc(step);
    if (isLowMc(mc, lowMcCutoff) || (model && mc > 0 && model.score[step] < threshold)) steps.push(step);
  }

  const prior = priorOf(workbench);
  const { score, total } = corpus.columns;
  const known: Map<number, number>[] = [];
  const suspicionOf = (step: number): number => {
    const trials = total[step] === unknownCount ? usualTrials : total[step];
    const byScore = (known[trials] ??= new Map());
    let odds = byScore.get(score[step]);
    if (odds === undefined)
      byScore.set(score[step], (odds = logOdds(pseudoPositive(score[step], trials, prior))));
    return odds + (model ? modelDoubt(model.score[step], threshold) : 0);
  };
  return { steps: Uint32Array.from(steps), suspicionOf, model };
}

/** For each row, its most suspicious step's figure, or NaN where it has no suspect. */
export async function rowSuspicion(dataset: Dataset, job: Job): Promise<Float32Array> {
  const { corpus } = dataset;
  const { steps, suspicionOf } = await findSuspects(dataset, job);
  const highest = new Float32Array(corpus.rowCount).fill(NaN);
  let row = 0;
  for (const step of steps) {
    while (corpus.stepStart[row + 1] <= step) row++;
    const suspicion = suspicionOf(step);
    if (!(highest[row] >= suspicion)) highest[row] = suspicion;
  }
  return highest;
}
