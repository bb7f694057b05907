import { existsSync, mkdirSync, readdirSync, renameSync, rmSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { Database } from 'better-sqlite3';

export const backupMilliseconds = 5 * 60_000;
const recentKept = 6;
const daysKept = 14;

export function fileStamp(): string {
  return new Date().toISOString().replace(/[:.]/g, '-');
}

/** Newest first. */
export function listBackups(databasePath: string): string[] {
  const folder = join(dirname(databasePath), 'backups');
  const names = existsSync(folder) ? readdirSync(folder) : [];
  const own = names.filter(
    (name) => name.startsWith(`${basename(databasePath, '.db')}-`) && name.endsWith('.db'),
  );
  return own
    .sort()
    .reverse()
    .map((name) => join(folder, name));
}

export function millisecondsSinceBackup(databasePath: string): number {
  const newest = listBackups(databasePath).at(0);
  // A file server's clock may be ahead of this one.
  return newest ? Math.abs(Date.now() - statSync(newest).mtimeMs) : Infinity;
}

/** What a process left when it was killed during a backup. */
function removeAbandoned(folder: string): void {
  for (const path of readdirSync(folder).map((name) => join(folder, name))) {
    const age = Date.now() - (statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? Date.now());
    if (/\.partial(-journal)?$/.test(path) && age > backupMilliseconds) rmSync(path, { force: true });
  }
}

/** Keeps the latest few, and the last of each recent day of work. */
export function backUp(database: Database): void {
  const path = join(dirname(database.name), 'backups', `${basename(database.name, '.db')}-${fileStamp()}.db`);
  const partial = `${path}.${process.pid}.partial`;
  mkdirSync(dirname(path), { recursive: true });
  try {
    database.prepare('VACUUM INTO ?').run(partial);
    renameSync(partial, path);
  } finally {
    rmSync(partial, { force: true });
  }
  removeAbandoned(dirname(path));
  const days = new Set<string>();
  listBackups(database.name).forEach((backup, age) => {
    const day = basename(backup).split('T')[0];
    const lastOfDay = !days.has(day) && days.add(day).size <= daysKept;
    if (age >= recentKept && !lastOfDay) rmSync(backup, { force: true });
  });
}
