import { quoteValue } from '../../domain/filter-syntax';
import type { Job } from '../../domain/job';
import { errorTags, type LabelEvent } from '../../domain/marks';
import { labelNames, type StepLabel } from '../../domain/rollout';
import type { Dataset } from '../dataset';
import { forEachLabelledRow, forEachMarkedRow, type RowState } from '../labels/marked-rows';
import { maskOf, type Mask } from './mask';
import { isTerm, nameOf, type FilterFeature, type FilterTerm } from './term';

function state(value: RowState, help: string, preset?: string): FilterTerm {
  const match: FilterTerm['match'] = async (dataset, _, job) => {
    const bits = new Uint8Array(dataset.corpus.rowCount).fill(+(value === 'unlabelled'));
    await forEachLabelledRow(dataset, job, (row, _, given) => (bits[row] = +(given === value)));
    return { level: 'row', bits };
  };
  return { ...isTerm(value, help, match, preset), blind: true };
}

function label(value: string, wanted: StepLabel | null): FilterTerm {
  return {
    field: 'label',
    value,
    help: wanted === null ? 'You have not labelled a step' : `You labelled a step ${value}`,
    blind: true,
    async match(dataset, _, job) {
      const { stepCount, stepStart } = dataset.corpus;
      const bits = new Uint8Array(stepCount).fill(+(wanted === null));
      await forEachLabelledRow(dataset, job, (row, labels) =>
        labels.forEach((given, step) => (bits[stepStart[row] + step] = +(given === wanted))),
      );
      return { level: 'step', bits };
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
    state('unlabelled', 'You have labelled no step, and have not skipped it', 'Unlabelled'),
    state('partial', 'You have labelled some steps, and have not skipped it'),
    state('labelled', 'You have labelled every step, and have not skipped it', 'Labelled'),
    state('skipped', 'You skipped the rollout'),
    own('is', 'noted', 'You wrote a note on a step', (mark) => !!mark.note),
    ...Object.entries(labelNames).map(([value, name]) => label(name, Number(value) as StepLabel)),
    label('none', null),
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
