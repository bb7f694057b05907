import { lazy } from 'react';
import type { DatasetSummary } from '../../../extension/protocol/views';
import type { Feature } from '../feature';

const count = ({ badLines, detached }: DatasetSummary): number => badLines + detached;

export const problemsFeature: Feature = {
  tabs: [
    {
      id: 'problems',
      title: 'Problems',
      order: 100,
      Component: lazy(() => import('./problems-tab')),
      applies: (summary) => count(summary) > 0,
      count,
    },
  ],
};
