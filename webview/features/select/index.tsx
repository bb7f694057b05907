import type { Feature } from '../feature';

export const selectFeature: Feature = {};
