import type { evalset } from '../../manifest/evalset';
import type { Commands } from '../host';

export const evalsetCommands: Commands<typeof evalset> = {};
