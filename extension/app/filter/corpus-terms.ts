import { noLabel } from '../../corpus/columns';
import type { Corpus, RowTerms } from '../../corpus/corpus';
import { UserError } from '../../domain/errors';
import { quoteValue } from '../../domain/filter-syntax';
import { seededRandom } from '../../domain/random';
import { labelNames } from '../../domain/rollout';
import type { Dataset } from '../dataset';
import { maskOf, rowsWhere, stepsWhere, type Mask } from './mask';
import {
  hasMc,
  nameOf,
  numberTest,
  rangeOf,
  type NumberRange,
  type FilterFeature,
  type FilterTerm,
} from './term';

function rowNumber(
  field: string,
  help: string,
  example: string,
  column: (dataset: Dataset) => (row: number) => number,
): FilterTerm {
  return {
    field,
    help,
    examples: () => [example],
    match(dataset, clause) {
      const [test, valueOf] = [numberTest(clause), column(dataset)];
      return rowsWhere(dataset.corpus, (row) => test(valueOf(row)));
    },
  };
}

const term =
  (name: keyof RowTerms, sign = 1) =>
  (dataset: Dataset) => {
    const column = dataset.corpus.terms[name];
    return (row: number): number => sign * column[row];
  };
const bis =
  (sign = 1) =>
  ({ corpus, workbench }: Dataset) =>
  (row: number): number =>
    sign * corpus.bis(row, workbench.settings.alpha);
const stepCount =
  (sign = 1) =>
  ({ corpus }: Dataset) =>
  (row: number): number =>
    sign * corpus.columns.steps[row];

function share(
  value: string,
  help: string,
  test: (positiveShare: number) => boolean,
  preset?: string,
): FilterTerm {
  return {
    field: 'is',
    value,
    help,
    preset,
    match: ({ corpus }) => rowsWhere(corpus, (row) => test(corpus.terms.positiveShare[row])),
  };
}

/** The commonest filter by far, so its loop over millions of steps makes no calls and takes no branches. */
function measuredWithin({ columns: { score, total } }: Corpus, { low, high, outside }: NumberRange): Mask {
  const bits = new Uint8Array(score.length);
  const [wantInside, wantOutside] = outside ? [0, 1] : [1, 0];
  for (let step = 0; step < bits.length; step++) {
    const value = score[step];
    const wanted =
      (wantInside & +(value >= low) & +(value <= high)) | (wantOutside & (+(value < low) | +(value > high)));
    bits[step] = wanted & +(total[step] !== 0);
  }
  return { level: 'step', bits };
}

function measured(
  value: string,
  help: string,
  range: (cutoff: number) => NumberRange,
  preset?: string,
): FilterTerm {
  return {
    field: 'is',
    value,
    help,
    preset,
    match: ({ corpus, workbench }) => measuredWithin(corpus, range(workbench.settings.lowMcCutoff)),
  };
}

const mcTerms: FilterTerm[] = [
  measured(
    'low-mc',
    'A step is positive with a low MC score',
    (cutoff) => ({ low: Number.MIN_VALUE, high: cutoff }),
    'Low-MC positives',
  ),
  share('mixed', 'The rollout has positive and negative steps', (p) => p > 0 && p < 1, 'Mixed'),
  share('all-positive', 'Every step is positive', (p) => p === 1),
  share('all-negative', 'No step is positive', (p) => p === 0),
  measured('positive', "A step's MC score is above 0", () => ({ low: Number.MIN_VALUE, high: Infinity })),
  measured('negative', 'A step was sampled and scored 0', () => ({ low: -Infinity, high: 0 })),
  {
    field: 'is',
    value: 'unsampled',
    help: 'A step was never sampled',
    match: ({ corpus }) => stepsWhere(corpus, (step) => corpus.columns.total[step] === 0),
  },
  {
    field: 'mc',
    help: "A sampled step's MC score",
    examples: () => ['<=2/16', ':0.25..0.75'],
    match: ({ corpus }, clause) => measuredWithin(corpus, rangeOf(clause)),
  },
  rowNumber('bis', "The rollout's BIS", '>0.1', bis()),
  rowNumber('mean-mc', "The rollout's mean MC score", '<0.5', term('meanMc')),
  rowNumber('mixture', 'p(1 − p)', '>0.2', term('mixture')),
  rowNumber('reliability', 'R, the mean score of the positive steps', '>=0.8', term('reliability')),
];

/** Only `*` is special, since sources have names such as `geoqa+`. */
function matchesGlob(name: string, glob: string): boolean {
  const [first, ...rest] = glob.toLowerCase().split('*');
  const text = name.toLowerCase();
  const last = rest.pop();
  if (last === undefined) return text === first;
  let at = first.length;
  for (const part of rest) {
    const found = text.indexOf(part, at);
    if (found < 0) return false;
    at = found + part.length;
  }
  return text.startsWith(first) && text.endsWith(last) && at <= text.length - last.length;
}

const structureTerms: FilterTerm[] = [
  {
    field: 'source',
    blind: true,
    help: 'The source; * stands for any text',
    examples: ({ corpus }) => corpus.sources.slice(0, 500).map((source) => `:${quoteValue(source)}`),
    match({ corpus }, clause) {
      const glob = nameOf(clause);
      const wanted = corpus.sources.map(
        (source) => matchesGlob(source, glob) || matchesGlob(`${source}.jsonl`, glob),
      );
      if (!wanted.includes(true))
        throw new UserError(
          `No source is named "${glob}". To match a part of a name, write source:*${glob.replace(/^\*|\*$/g, '')}*.`,
        );
      return rowsWhere(corpus, (row) => wanted[corpus.columns.source[row]]);
    },
  },
  { ...rowNumber('steps', 'The number of steps', '>=3', stepCount()), blind: true },
  {
    ...rowNumber(
      'line',
      "The rollout's line in its file",
      ':1..100',
      ({ corpus }) =>
        (row) =>
          corpus.columns.line[row],
    ),
    blind: true,
  },
  {
    field: 'step',
    blind: true,
    help: "A step's position, from 1",
    examples: () => [':1'],
    match({ corpus }, clause) {
      const test = numberTest(clause);
      let row = 0;
      return stepsWhere(corpus, (step) => {
        if (step === corpus.stepStart[row + 1]) row++;
        return test(step - corpus.stepStart[row] + 1);
      });
    },
  },
  ...Object.entries(labelNames).map(([label, value]): FilterTerm => ({
    field: 'file-label',
    value,
    help: `The file labels a step ${value}`,
    preset: value === 'negative' ? 'Has a wrong step' : undefined,
    applies: ({ corpus }) =>
      corpus.files.some(
        ({ firstRow }) => (corpus.columns.fileLabel[corpus.stepStart[firstRow]] ?? noLabel) !== noLabel,
      ),
    match: ({ corpus }) => stepsWhere(corpus, (step) => corpus.columns.fileLabel[step] === +label),
  })),
  ...(['id', 'question'] as const).map((field): FilterTerm => ({
    field,
    blind: true,
    help: field === 'id' ? 'The rollout with this id' : 'The rollouts of one question',
    async match(dataset, clause, job) {
      const { ids, questions } = await dataset.content(job);
      return maskOf(dataset.corpus, 'row', (field === 'id' ? ids : questions).rowsOf(nameOf(clause)));
    },
  })),
  {
    field: 'set',
    help: 'The steps behind a cell or bar that was clicked',
    match({ corpus, stepSets }, clause) {
      const steps = stepSets.get(nameOf(clause));
      if (!steps)
        throw new UserError(`The set "${clause.value}" is no longer there. Click its cell or bar again.`);
      return maskOf(corpus, 'step', steps);
    },
  },
];

export const corpusFilters: FilterFeature = {
  terms: [...mcTerms.map((each) => ({ ...each, applies: hasMc })), ...structureTerms],
  sorts: [
    { id: 'file', title: 'File order', blind: true },
    { id: 'bis', title: 'Highest BIS', applies: hasMc, key: bis() },
    { id: 'lowest-bis', title: 'Lowest BIS', applies: hasMc, key: bis(-1) },
    { id: 'mc', title: 'Highest mean MC', applies: hasMc, key: term('meanMc') },
    { id: 'lowest-mc', title: 'Lowest mean MC', applies: hasMc, key: term('meanMc', -1) },
    { id: 'steps', title: 'Most steps', blind: true, key: stepCount() },
    { id: 'fewest-steps', title: 'Fewest steps', blind: true, key: stepCount(-1) },
    {
      id: 'random',
      title: 'Shuffled',
      blind: true,
      key({ corpus }) {
        const keys = new Float32Array(corpus.rowCount).map(seededRandom(0));
        return (row) => keys[row];
      },
    },
  ],
};
