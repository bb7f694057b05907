import { UserError } from '../../domain/errors';
import type { Job } from '../../domain/job';
import { eachMeasure, emptyStrata } from '../../domain/review/noise';
import { subsetShare } from '../../domain/review/subset-share';
import { defaultSelection } from '../../domain/selection';
import type { SubsetNoise } from '../../domain/review/noise-report';
import type { Dataset } from '../dataset';
import { selectRows } from '../select/selection';
import { populationsBy } from './stratum-counts';
import { estimateSample } from './estimate-sample';
import { figuresOf } from './noise-report';
import { isLabelled, stepCount } from './noise-rows';

export async function subsetNoise(
  dataset: Dataset,
  { ratio, alpha }: { ratio: number; alpha: number },
  job: Job,
): Promise<SubsetNoise> {
  const { steps, population, current } = await estimateSample(dataset, job);
  if (!current)
    throw new UserError('The data set has changed since its sample was drawn. Start a new Estimate.');
  const { kept } = await selectRows(dataset, { ...defaultSelection, method: 'bis', ratio, alpha }, job);
  const [outside, inside] = [0, 1].map((side) =>
    steps.filter(({ row }) => row !== undefined && kept[row] === side),
  );
  const [, subset] = populationsBy(dataset, kept, 2);
  return {
    ratio,
    alpha,
    labelled: stepCount(dataset, 'labelled in the BIS subset', inside.filter(isLabelled)),
    bis: eachMeasure(dataset.workbench.settings.lowMcCutoff, (measure) => ({
      ...subsetShare({ inside, outside, subset, whole: population }, measure),
      emptyStrata: emptyStrata(inside, subset, measure.among),
    })),
    random: figuresOf({ dataset, steps, population }),
  };
}
