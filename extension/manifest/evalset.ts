import type { Contributions } from './declarations';

export const evalset = { commands: {}, settings: {} } satisfies Contributions;
