import type { Feature } from '../feature';

export const scoringFeature: Feature = {};
