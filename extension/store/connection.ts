import Sqlite, { type Database } from 'better-sqlite3';
import SqliteForNode20 from 'better-sqlite3-node20';
import { messageOf, UserError } from '../domain/errors';
import { sqliteBinding } from './sqlite-binding';

const libraries = { 'better-sqlite3': Sqlite, 'better-sqlite3-node20': SqliteForNode20 };

/** Lets a command fail before its work, and not when it comes to store the result. */
export function checkDatabaseSupport(): void {
  sqliteBinding();
}

export function connect(path: string): Database {
  const { library, path: nativeBinding } = sqliteBinding();
  try {
    return new libraries[library](path, { nativeBinding, timeout: 20_000 });
  } catch (error) {
    const needed = /(GLIBC(XX)?_[\d.]+)' not found/.exec(messageOf(error))?.[1];
    if (!needed) throw error;
    throw new UserError(
      `This copy of PRM Lens needs ${needed}, which this system lacks. Install a package that was built on Linux with micromamba or conda: it runs on glibc 2.28.`,
    );
  }
}

export function isSound(database: Database): boolean {
  return database.pragma('quick_check(1)', { simple: true }) === 'ok';
}

export function formatVersion(database: Database): number {
  return database.pragma('user_version', { simple: true }) as number;
}

/** The last is what SQLite says of a file whose header is garbled. */
export function isDamage(error: unknown): boolean {
  const { code, message } = error as { code?: string; message?: string };
  return /CORRUPT|NOTADB|unsupported file format/.test(`${code} ${message}`);
}

/** The queries are fixed, so one fails in these ways only where the file is not as it was written. */
export function isMisread(error: unknown): boolean {
  return error instanceof SyntaxError || (error as { code?: string }).code === 'SQLITE_ERROR';
}
