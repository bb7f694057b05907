import type { reviewCalls } from '../../protocol/calls/review';
import type { EngineFeature } from '../feature';

export const reviewFeature: EngineFeature<typeof reviewCalls> = { handlers: {} };
