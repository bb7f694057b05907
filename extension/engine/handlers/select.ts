import type { selectCalls } from '../../protocol/calls/select';
import type { EngineFeature } from '../feature';

export const selectFeature: EngineFeature<typeof selectCalls> = { handlers: {} };
