import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Job } from '../../domain/job';
import { seededRandom } from '../../domain/random';
import type { EstimateQueue } from '../../domain/review/queue';
import { allocate, drawSample, worstMargin } from '../../domain/review/sample-design';
import { sum } from '../../domain/lists';
import { lowStrata, strata } from '../../domain/review/strata';
import type { EstimatePlan } from '../../protocol/review-views';
import type { Dataset } from '../dataset';
import { stratumCountsOf, requireMc } from './stratum-counts';
import { newQueueHead, queuesOf, saveQueue } from './queue-files';
import { itemAt } from './queue-rows';

const offeredSizes = [50, 100, 200, 400, 800];

/** How many labels buy what precision, before any is given. */
export function planEstimate(dataset: Dataset, ownSize?: number): EstimatePlan {
  const { workbench } = dataset;
  requireMc(dataset);
  const { population } = stratumCountsOf(dataset).frame;
  const sizes = [...offeredSizes, ownSize ?? []].flat().map((size) => Math.min(size, sum(population)));
  const seeds = queuesOf(dataset).map((queue) => (queue.kind === 'estimate' ? queue.seed : 0));
  return {
    measuredSteps: sum(population),
    nextSeed: Math.max(0, ...seeds) + 1,
    sizes: [...new Set(sizes)]
      .sort((a, b) => a - b)
      .map((size) => {
        const drawn = allocate(population, size);
        const margin = (among: number[]): number | undefined => worstMargin(population, drawn, among);
        return {
          size,
          lowest: margin([1]),
          lowMc: margin(lowStrata(workbench.settings.lowMcCutoff)),
          corpus: margin(strata.map((_, stratum) => stratum)),
        };
      }),
  };
}

export async function startEstimate(
  dataset: Dataset,
  { size, seed }: { size: number; seed: number },
  job: Job,
): Promise<EstimateQueue> {
  const { workbench } = dataset;
  requireMc(dataset);
  const { stratumOfStep, frame } = stratumCountsOf(dataset);
  const drawn = allocate(frame.population, size);
  const items: EstimateQueue['items'] = [];
  for (const index of drawSample(stratumOfStep, frame.population, drawn, seededRandom(seed))) {
    const stratum = stratumOfStep[index];
    const inclusionProbability = drawn[stratum] / frame.population[stratum];
    if (items.push({ ...itemAt(dataset, index), stratum, inclusionProbability }) % 250 === 0)
      await nextTurn();
    job.signal.throwIfAborted();
  }
  const queue = { ...newQueueHead(dataset, 'estimate'), seed, items };
  await saveQueue(workbench, queue);
  return queue;
}
