import { lazy } from 'react';
import { evalsetFeature } from './evalset';
import type { Feature } from './feature';
import { reviewFeature } from './review';
import { samplingFeature } from './sampling';
import { scoringFeature } from './scoring';
import { selectFeature } from './select';

const problemsFeature: Feature = {
  tabs: [
    {
      id: 'problems',
      title: 'Problems',
      order: 100,
      Component: lazy(() => import('./problems/problems-tab')),
      applies: ({ badLines, orphans }) => badLines + orphans > 0,
    },
  ],
};

export const features = [
  selectFeature,
  scoringFeature,
  reviewFeature,
  evalsetFeature,
  samplingFeature,
  problemsFeature,
];
