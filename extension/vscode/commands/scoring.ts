import type { scoring } from '../../manifest/scoring';
import type { Commands } from '../host';

export const scoringCommands: Commands<typeof scoring> = {};
