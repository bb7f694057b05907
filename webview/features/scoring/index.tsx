import { lazy } from 'react';
import type { Feature } from '../feature';
import { ScoreLink } from './score-link';

export const scoringFeature: Feature = {
  tabs: [{ id: 'model', title: 'Model', order: 30, Component: lazy(() => import('./model-tab')) }],
  RolloutSlot: ScoreLink,
};
