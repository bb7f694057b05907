import { existsSync } from 'node:fs';
import { UserError } from '../domain/errors';
import { bundlePath } from '../platform/folders';

/** The better-sqlite3 binary that the build placed for this platform. */
export function sqliteBindingPath(): string {
  const platform = `${process.platform}-${process.arch}`;
  const path = bundlePath('native', `better-sqlite3-${platform}.node`);
  if (!existsSync(path)) {
    throw new UserError(`This copy of PRM Lens is for another platform. Install the one for ${platform}.`);
  }
  return path;
}
