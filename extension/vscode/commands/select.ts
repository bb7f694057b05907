import type { select } from '../../manifest/select';
import type { Commands } from '../host';

export const selectCommands: Commands<typeof select> = {};
