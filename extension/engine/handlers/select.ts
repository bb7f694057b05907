import type { EngineFeature } from '../feature';

export const selectFeature: EngineFeature<object> = { handlers: {} };
