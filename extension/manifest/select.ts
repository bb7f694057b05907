import type { Contributions } from './declarations';

export const select = { commands: {}, settings: {} } satisfies Contributions;
