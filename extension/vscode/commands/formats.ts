import type { formats } from '../../manifest/formats';
import type { Commands } from '../host';

export const formatsCommands: Commands<typeof formats> = {};
