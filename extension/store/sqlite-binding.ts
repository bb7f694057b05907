import { bundlePath } from '../platform/folders';

/** The better-sqlite3 binary that the build placed for this platform. */
export function sqliteBindingPath(): string {
  return bundlePath('native', `better-sqlite3-${process.platform}-${process.arch}.node`);
}
