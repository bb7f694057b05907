import type { Contributions } from './declarations';

export const review = { commands: {}, settings: {} } satisfies Contributions;
