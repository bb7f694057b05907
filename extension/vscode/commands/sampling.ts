import type { sampling } from '../../manifest/sampling';
import type { Commands } from '../host';

export const samplingCommands: Commands<typeof sampling> = {};
