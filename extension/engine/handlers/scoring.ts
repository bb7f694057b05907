import type { scoringCalls } from '../../protocol/calls/scoring';
import type { EngineFeature } from '../feature';

export const scoringFeature: EngineFeature<typeof scoringCalls> = { handlers: {} };
