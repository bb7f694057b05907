import type { Job } from '../../domain/job';
import type { ScoreSet } from '../../domain/score-set';
import type { Dataset } from '../dataset';
import { modelColumns, scoreStates, type ModelColumns } from '../model-scores';
import type { ScoreSink } from './tally';

/** Where a rollout's images cannot be found, its latest scores stand. After a return to earlier images, those are theirs. */
async function restoreEarlierScores(
  dataset: Dataset,
  set: ScoreSet,
  model: ModelColumns,
  job: Job,
): Promise<void> {
  const { corpus, workbench, imageDigests } = dataset;
  const { ids } = await dataset.content(job);
  const rows = corpus
    .allRows()
    .filter((row) => model.hasLater[row] && model.state[row] === scoreStates.scored);
  const results = Array.from(rows, (row) => ({
    rollout: ids.at(row),
    imageDigest: imageDigests.of(row),
    scores: Array.from(model.score.subarray(corpus.stepStart[row], corpus.stepStart[row + 1])),
  }));
  if (results.length > 0) workbench.project.scores.save(set, results);
}

/** Keeps a job's scores in the project, where open editors see them as they come. `force` scores every row again. */
export async function projectSink(
  dataset: Dataset,
  set: ScoreSet,
  job: Job,
  { force = false } = {},
): Promise<ScoreSink> {
  const { workbench } = dataset;
  const book = workbench.project.scores;
  const model = await modelColumns(dataset, set.key, job);
  await restoreEarlierScores(dataset, set, model, job);
  return {
    storedSet: () => book.sets().find(({ key }) => key === set.key) ?? set,
    isScored: (row) => !force && model.state[row] === scoreStates.scored,
    isStale: (row) => model.state[row] === scoreStates.stale,
    hasDigest: (row) => model.hasDigest[row] === 1,
    save(results) {
      book.save(set, results);
      workbench.notify('scores');
    },
  };
}
