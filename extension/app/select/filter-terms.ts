import { UserError } from '../../domain/errors';
import { quoteValue } from '../../domain/filter-syntax';
import type { Dataset } from '../dataset';
import { rowsWhere } from '../filter/mask';
import { nameOf, numberTest, type FilterFeature, type FilterTerm } from '../filter/term';
import { firstError } from './overview';
import { savedRows, savedSelectionNames } from './saved-selections';

/** What each data set's Select tab last showed, as 1 for each row. */
export const previewed = new WeakMap<Dataset, Record<'selected' | 'tied', () => Uint8Array>>();

function previewTerm(value: 'selected' | 'tied', help: string): FilterTerm {
  return {
    field: 'is',
    value,
    help,
    applies: (dataset) => previewed.has(dataset),
    match(dataset) {
      const selection = previewed.get(dataset);
      if (!selection)
        throw new UserError(`"is:${value}" follows the preview in the Select tab. Open that first.`);
      return { level: 'row', bits: selection[value]() };
    },
  };
}

export const selectFilters: FilterFeature = {
  terms: [
    {
      field: 'in',
      help: 'The rollout is in this saved selection',
      examples: ({ workbench }) =>
        savedSelectionNames(workbench.project).map((name) => `:${quoteValue(name)}`),
      match: async (dataset, clause, job) => ({
        level: 'row',
        bits: await savedRows(dataset, nameOf(clause), job),
      }),
    },
    previewTerm('selected', "The Select tab's preview keeps the rollout"),
    previewTerm('tied', "The rollout has the score at its source's cut in the Select tab's preview"),
    {
      field: 'first-error',
      help: "The position of the rollout's first negative step, from 1",
      examples: () => [':1'],
      match({ corpus }, clause) {
        const test = numberTest(clause);
        return rowsWhere(corpus, (row) => test(firstError(corpus, row)));
      },
    },
  ],
};
