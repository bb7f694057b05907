import type { samplingCalls } from '../../protocol/calls/sampling';
import type { EngineFeature } from '../feature';

export const samplingFeature: EngineFeature<typeof samplingCalls> = { handlers: {} };
