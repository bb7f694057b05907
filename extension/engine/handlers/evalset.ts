import type { evalsetCalls } from '../../protocol/calls/evalset';
import type { EngineFeature } from '../feature';

export const evalsetFeature: EngineFeature<typeof evalsetCalls> = { handlers: {} };
