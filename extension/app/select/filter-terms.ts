import { quoteValue } from '../../domain/filter-syntax';
import { nameOf, type FilterFeature } from '../filter/term';
import { savedRows, savedSelectionNames } from './saved-selections';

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
  ],
};
