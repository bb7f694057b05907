import { existsSync } from 'node:fs';
import { UserError } from '../domain/errors';
import { bundlePath } from '../platform/folders';

export interface SqliteBinding {
  library: 'better-sqlite3' | 'better-sqlite3-node20';
  path: string;
}

/** The version of Node 20's own interface for addons, which the binary of better-sqlite3 12 is tied to. */
const node20Modules = '115';

/**
 * The better-sqlite3 that fits this Node, and the binary that the build placed for it. Version 13 crashes the process
 * below Node-API 10, so it is never tried there. Cursor's remote host is such a place, with Node 20.
 */
export function sqliteBinding(): SqliteBinding {
  const { napi, modules, node } = process.versions;
  const platform = `${process.platform}-${process.arch}`;
  const library = Number(napi) >= 10 ? 'better-sqlite3' : 'better-sqlite3-node20';
  const path = bundlePath('native', `${library}-${platform}.node`);
  if (library === 'better-sqlite3') {
    if (existsSync(path)) return { library, path };
    throw new UserError(`This copy of PRM Lens is for another platform. Install the one for ${platform}.`);
  }
  if (modules === node20Modules && existsSync(path)) return { library, path };
  const otherPackage =
    modules === node20Modules && process.platform === 'linux'
      ? `, or install a ${platform} package that was built with micromamba or conda: it runs on Node 20 too`
      : '';
  throw new UserError(
    `This needs the project's database, which this copy of PRM Lens cannot open on Node ${node}. Use Node 22.14 or later, which VS Code 1.101 and later have${otherPackage}.`,
  );
}
