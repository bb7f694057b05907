import type { review } from '../../manifest/review';
import type { Commands } from '../host';

export const reviewCommands: Commands<typeof review> = {};
