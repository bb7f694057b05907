import { noLabel } from '../../corpus/columns';
import { quoteValue } from '../../domain/filter-syntax';
import type { Job } from '../../domain/job';
import { errorTags, type LabelEvent } from '../../domain/marks';
import { labelNames } from '../../domain/rollout';
import type { Dataset } from '../dataset';
import { forEachMarkedRow, labelColumns } from '../labels/label-columns';
import { maskOf, rowsWhere, stepsWhere, type Mask } from './mask';
import { nameOf, type FilterFeature, type FilterTerm } from './term';

function state(
  value: string,
  help: string,
  test: (labelled: number, steps: number, skipped: boolean) => boolean,
  preset?: string,
): FilterTerm {
  return {
    field: 'is',
    value,
    help,
    preset,
    blind: true,
    async match(dataset, _, job) {
      const { corpus } = dataset;
      const { labelled, skipped } = await labelColumns(dataset, job);
      return rowsWhere(corpus, (row) => test(labelled[row], corpus.columns.steps[row], skipped[row] === 1));
    },
  };
}

function label(value: string, wanted: number): FilterTerm {
  return {
    field: 'label',
    value,
    help: wanted === noLabel ? 'You have not labelled a step' : `You labelled a step ${value}`,
    blind: true,
    async match(dataset, _, job) {
      const columns = await labelColumns(dataset, job);
      return stepsWhere(dataset.corpus, (step) => columns.label[step] === wanted);
    },
  };
}

async function markedSteps(dataset: Dataset, job: Job, test: (mark: LabelEvent) => boolean): Promise<Mask> {
  const { corpus } = dataset;
  const steps: number[] = [];
  await forEachMarkedRow(dataset, job, (row, marks) => {
    for (const mark of marks) {
      if (mark.step !== null && mark.step < corpus.columns.steps[row] && test(mark))
        steps.push(corpus.stepStart[row] + mark.step);
    }
  });
  return maskOf(corpus, 'step', steps);
}

function own(field: string, value: string, help: string, test: (mark: LabelEvent) => boolean): FilterTerm {
  return {
    field,
    value,
    help,
    blind: true,
    match: (dataset, _, job) =>
      markedSteps(dataset, job, (mark) => mark.annotator === dataset.workbench.annotator && test(mark)),
  };
}

export const labelFilters: FilterFeature = {
  terms: [
    state(
      'unlabelled',
      'You have labelled no step, and have not skipped it',
      (labelled, _, skipped) => labelled === 0 && !skipped,
      'Unlabelled',
    ),
    state('partial', 'You have labelled some steps', (labelled, steps) => labelled > 0 && labelled < steps),
    state('labelled', 'You have labelled every step', (labelled, steps) => labelled === steps, 'Labelled'),
    state('skipped', 'You skipped the rollout', (_, __, skipped) => skipped),
    own('is', 'noted', 'You wrote a note on a step', (mark) => !!mark.note),
    ...Object.entries(labelNames).map(([value, name]) => label(name, Number(value))),
    label('none', noLabel),
    ...errorTags.map((tag) => own('tag', tag, `You tagged a step "${tag}"`, (mark) => mark.tag === tag)),
    {
      field: 'by',
      help: 'This annotator labelled a step',
      examples: ({ workbench }) =>
        [...workbench.project.labels.counts().keys()].map((name) => `:${quoteValue(name)}`),
      match: (dataset, clause, job) =>
        markedSteps(dataset, job, (mark) => mark.label !== null && mark.annotator === nameOf(clause)),
    },
  ],
};
