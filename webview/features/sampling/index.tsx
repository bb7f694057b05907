import { lazy } from 'react';
import type { Feature } from '../feature';
import { RemeasuredSlot } from './remeasured-slot';

export const samplingFeature: Feature = {
  tabs: [
    {
      id: 'best-of-n',
      title: 'Best-of-N',
      order: 70,
      Component: lazy(async () => ({ default: (await import('./best-of-n-tab')).BestOfNTab })),
      applies: ({ formats, hasMc, scoreSets }) =>
        (hasMc && scoreSets.length > 0) || formats.some((format) => format.startsWith('Best-of-N')),
    },
  ],
  StepSlot: RemeasuredSlot,
};
