import { cp } from 'node:fs/promises';
import { join } from 'node:path';
import type { Target } from './targets';

export async function placeSqlite(target: Target, dist: string): Promise<void> {
  await cp(
    `node_modules/better-sqlite3/prebuilds/${target}.node`,
    join(dist, `native/better-sqlite3-${target}.node`),
  );
}
