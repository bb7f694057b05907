import type { formatsCalls } from '../../protocol/calls/formats';
import type { EngineFeature } from '../feature';

export const formatsFeature: EngineFeature<typeof formatsCalls> = { handlers: {} };
