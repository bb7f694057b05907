import { UserError } from '../../domain/errors';
import type { Frame } from '../../domain/review/queue';
import { sum } from '../../domain/lists';
import { strata, stratumOf } from '../../domain/review/strata';
import type { Prior } from '../../domain/review/suspicion';
import type { Dataset } from '../dataset';
import type { Workbench } from '../workbench';

interface StratumCounts {
  stratumOfStep: Uint8Array;
  frame: Frame;
}

function countStrata({ corpus }: Dataset): StratumCounts {
  const stratumOfStep = new Uint8Array(corpus.stepCount);
  const counts = new Uint32Array(strata.length + 1);
  for (let step = 0; step < stratumOfStep.length; step++) {
    const stratum = stratumOf(corpus.measuredMc(step));
    stratumOfStep[step] = stratum;
    counts[stratum]++;
  }
  const population = [...counts.subarray(0, strata.length)];
  return { stratumOfStep, frame: { rollouts: corpus.rowCount, steps: corpus.stepCount, population } };
}

export function stratumCountsOf(dataset: Dataset): StratumCounts {
  return dataset.derived(countStrata);
}

export function requireMc(dataset: Dataset): void {
  if (sum(stratumCountsOf(dataset).frame.population) === 0)
    throw new UserError('This data set has no measured MC scores, so it has no label noise to review.');
}

/** The measured steps in each stratum, for each group of rows. */
export function populationsBy(dataset: Dataset, groupOfRow: ArrayLike<number>, groups: number): number[][] {
  const { stratumOfStep } = stratumCountsOf(dataset);
  const { corpus } = dataset;
  const width = strata.length + 1;
  const counts = new Uint32Array(groups * width);
  for (let row = 0, step = 0; row < corpus.rowCount; row++) {
    const first = groupOfRow[row] * width;
    for (const end = corpus.stepStart[row + 1]; step < end; step++) counts[first + stratumOfStep[step]]++;
  }
  return Array.from({ length: groups }, (_, group) => [
    ...counts.subarray(group * width, (group + 1) * width - 1),
  ]);
}

export function priorOf({ settings }: Workbench): Prior {
  return { a: settings.priorSuccesses, b: settings.priorFailures, tau: settings.pseudoPositiveRate };
}
