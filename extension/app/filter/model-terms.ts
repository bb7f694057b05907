import { disagreementOf, disagreementStrength, type Disagreement } from '../../domain/disagreement';
import type { Job } from '../../domain/job';
import type { Dataset } from '../dataset';
import { modelColumns, scoreStates, type ModelColumns } from '../model-scores';
import { offeredScoreSets, requireScoreSet, scoreSetInUse } from '../score-choice';
import { rowsWhere, stepsWhere } from './mask';
import { numberTest, type FilterFeature, type FilterTerm } from './term';

const hasScores = (dataset: Dataset): boolean => offeredScoreSets(dataset).length > 0;
const canDisagree = (dataset: Dataset): boolean => dataset.corpus.hasMc && hasScores(dataset);
const chosenColumns = async (dataset: Dataset, job: Job): Promise<ModelColumns> =>
  modelColumns(dataset, (await requireScoreSet(dataset, job)).key, job);

function disagree(value: Disagreement | 'any', help: string, preset?: string): FilterTerm {
  return {
    field: 'disagree',
    value,
    help,
    preset,
    applies: canDisagree,
    readsScoreSet: true,
    async match(dataset, _, job) {
      const { corpus, options } = dataset;
      const { score } = await chosenColumns(dataset, job);
      return stepsWhere(corpus, (step) => {
        const direction = disagreementOf(corpus.measuredMc(step), score[step], options.threshold);
        return direction !== undefined && (value === 'any' || direction === value);
      });
    },
  };
}

function state(value: string, help: string, wanted: number): FilterTerm {
  return {
    field: 'is',
    value,
    help,
    applies: hasScores,
    readsScoreSet: true,
    async match(dataset, _, job) {
      // `-is:scored` must find every row of a data set that the project's sets have nothing for.
      if (hasScores(dataset) && !(await scoreSetInUse(dataset, job)))
        return rowsWhere(dataset.corpus, () => false);
      const model = await chosenColumns(dataset, job);
      return rowsWhere(dataset.corpus, (row) => model.state[row] === wanted);
    },
  };
}

export const modelFilters: FilterFeature = {
  terms: [
    disagree('any', 'The model disagrees with MC on a step', 'Disagreements'),
    disagree('mc-positive', 'MC is positive and the model negative: perhaps a lucky continuation'),
    disagree('mc-zero', 'MC is zero and the model positive: perhaps a hard problem or a wrong reference'),
    state('scored', 'The model has scored the rollout', scoreStates.scored),
    state('score-error', 'The model could not score the rollout', scoreStates.failed),
    state(
      'score-stale',
      'The model scored the rollout with another image than it has now',
      scoreStates.stale,
    ),
    {
      field: 'model',
      help: "The model's score of a step",
      examples: () => ['<0.5'],
      applies: hasScores,
      readsScoreSet: true,
      async match(dataset, clause, job) {
        const test = numberTest(clause);
        const { score } = await chosenColumns(dataset, job);
        return stepsWhere(dataset.corpus, (step) => test(score[step]));
      },
    },
  ],
  sorts: [
    {
      id: 'disagreement',
      title: 'Strongest disagreement',
      applies: canDisagree,
      async key(dataset, job) {
        const { corpus, options } = dataset;
        const { score } = await chosenColumns(dataset, job);
        return (row) => {
          let strongest = -1;
          for (let step = corpus.stepStart[row]; step < corpus.stepStart[row + 1]; step++) {
            const strength = disagreementStrength(corpus.measuredMc(step), score[step], options.threshold);
            if (strength > strongest) strongest = strength;
          }
          return strongest;
        };
      },
    },
  ],
};
