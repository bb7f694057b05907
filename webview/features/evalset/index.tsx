import { lazy } from 'react';
import { roleAt } from '../../../extension/domain/evalset/places';
import type { Feature } from '../feature';

export const evalsetFeature: Feature = {
  tabs: [{ id: 'eval-sets', title: 'Eval Sets', order: 80, Component: lazy(() => import('./plan-tab')) }],
  takeover: { applies: ({ paths }) => !!roleAt(paths), Component: lazy(() => import('./set-editor')) },
};
