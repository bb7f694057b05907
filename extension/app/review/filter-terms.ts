import { maskOf } from '../filter/mask';
import { hasMc, nameOf, type FilterFeature } from '../filter/term';

export const reviewFilters: FilterFeature = {
  terms: [
    {
      field: 'queue',
      help: 'The steps of a Hunt, or the labelled steps of an Estimate',
      applies: hasMc,
      examples: () => [':"Hunt 1"'],
      async match(dataset, clause, job) {
        const { stepsOfQueue } = await import('./queue-items');
        return maskOf(dataset.corpus, 'step', await stepsOfQueue(dataset, nameOf(clause), job));
      },
    },
  ],
  sorts: [
    {
      id: 'suspicion',
      title: 'Most suspicious',
      applies: hasMc,
      async key(dataset, job) {
        const suspicion = await (await import('./suspicion')).rowSuspicion(dataset, job);
        return (row) => suspicion[row];
      },
    },
  ],
};
