import type { Contributions } from './declarations';

export const sampling = { commands: {}, settings: {} } satisfies Contributions;
