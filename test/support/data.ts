import { existsSync } from 'node:fs';
import { resolve } from 'node:path';

export const projectRoot = resolve(import.meta.dirname, '../..');

/** Public data sets, which are kept beside the project and not in it. */
export const dataPath = (...parts: string[]) => resolve(projectRoot, '../shared/data', ...parts);

/** For `describe.skipIf(noData)` and `test.skipIf(noData)`. */
export const noData = !existsSync(dataPath());

export const samplePath = (...parts: string[]) => resolve(projectRoot, 'media/sample', ...parts);
