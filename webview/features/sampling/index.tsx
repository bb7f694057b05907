import type { Feature } from '../feature';

export const samplingFeature: Feature = {};
