import type { Contributions } from './declarations';

export const scoring = { commands: {}, settings: {} } satisfies Contributions;
