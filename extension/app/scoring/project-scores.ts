import type { Job } from '../../domain/job';
import type { ScoreSet } from '../../domain/score-set';
import type { Dataset } from '../dataset';
import { modelColumns, scoreStates } from '../model-scores';
import type { ScoreSink } from './tally';

/** Keeps a job's scores in the project, where open editors see them as they come. `force` scores every row again. */
export async function projectSink(
  dataset: Dataset,
  set: ScoreSet,
  job: Job,
  { force = false } = {},
): Promise<ScoreSink> {
  const { workbench } = dataset;
  const { state } = await modelColumns(dataset, set.key, job);
  return {
    isScored: (row) => !force && state[row] === scoreStates.scored,
    save(results) {
      workbench.project.scores.save(set, results);
      workbench.notify('scores');
    },
  };
}
