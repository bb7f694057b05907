import type { Contributions } from './declarations';

export const formats = { commands: {}, settings: {} } satisfies Contributions;
