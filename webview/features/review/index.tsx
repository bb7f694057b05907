import type { Feature } from '../feature';

export const reviewFeature: Feature = {};
