import type { Feature } from '../feature';

export const evalsetFeature: Feature = {};
