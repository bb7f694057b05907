import { existsSync, mkdirSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Database } from 'better-sqlite3';
import { messageOf, UserError } from '../domain/errors';
import { checkFormatVersion } from '../domain/stored-format';
import { diskFailure } from '../platform/disk-failure';
import { lockFile } from '../platform/file-lock';
import { backUp, backupMilliseconds, listBackups, millisecondsSinceBackup } from './backups';
import { connect, formatVersion, isDamage, isMisread, isSound } from './connection';

export interface Schema {
  /** Entry n turns format version n into n + 1. A released entry never changes. */
  migrations: string[];
  /** By format version: what lets an older file be read where it cannot be migrated. */
  readOnlyViews?: Partial<Record<number, string>>;
  /** Precious data is checked when it is opened, and backed up as it changes. */
  precious: boolean;
  /** What users should do if the file is damaged. */
  remedy: string;
}

const ignoredByGit = ['*.db', '*.db-journal', '*.damaged', '*.partial', 'backups/'];

/** A file that was cut to nothing is no longer the one that was opened. */
function inodeOf(path: string): bigint | undefined {
  const stats = existsSync(path) ? statSync(path, { bigint: true }) : undefined;
  return stats?.size ? stats.ino : undefined;
}

/**
 * One SQLite file, opened on first use and created on the first write. It keeps SQLite's rollback journal,
 * because a write-ahead log does not work on NFS, where home folders often are.
 */
export class DatabaseFile {
  private database?: Database;
  private inode?: bigint;
  private backupTimer?: NodeJS.Timeout;

  constructor(
    readonly path: string,
    private readonly schema: Schema,
  ) {}

  /** Gives undefined where nothing has been stored yet. */
  read<Result>(query: (database: Database) => Result): Result | undefined {
    return this.database || existsSync(this.path) || this.hasBackups() ? this.guarded(query) : undefined;
  }

  /** One transaction, which is on the disk when this returns. */
  write<Result>(change: (database: Database) => Result): Result {
    const result = this.guarded((database) => database.transaction(change).immediate(database));
    if (this.schema.precious) this.backupTimer ??= setTimeout(() => this.backUpIfDue(), 2000).unref();
    return result;
  }

  close(): void {
    if (this.backupTimer) this.backUpIfDue(0);
    this.disconnect();
  }

  private disconnect(): void {
    clearTimeout(this.backupTimer);
    this.database?.close();
    this.backupTimer = this.database = undefined;
  }

  private backUpIfDue(interval = backupMilliseconds): void {
    clearTimeout(this.backupTimer);
    this.backupTimer = undefined;
    try {
      const wait = interval - millisecondsSinceBackup(this.path);
      if (wait > 0) this.backupTimer = setTimeout(() => this.backUpIfDue(), wait).unref();
      else if (this.database) backUp(this.database);
    } catch {
      // The labels themselves are saved, and the next write tries again.
    }
  }

  private guarded<Result>(use: (database: Database) => Result): Result {
    try {
      // Another window may have restored the file. The old one would go on being read, with the new one's journal.
      if (this.database && !this.database.inTransaction && inodeOf(this.path) !== this.inode)
        this.disconnect();
      return use((this.database ??= this.open()));
    } catch (error) {
      const cause = diskFailure(error);
      // A changed byte in a stored value or in a table's definition passes SQLite's own checks.
      const damaged = isDamage(error) || (!this.schema.precious && isMisread(error));
      if (!cause && !damaged) throw error;
      // The next use starts afresh, and so finds a file that has been put right.
      if (!this.database?.inTransaction) this.disconnect();
      throw damaged
        ? this.damageError()
        : new UserError(`${this.path} could not be used (${messageOf(error)}). ${cause}`);
    }
  }

  private hasBackups(): boolean {
    return this.schema.precious && listBackups(this.path).length > 0;
  }

  private damageError(): UserError {
    const { precious, remedy } = this.schema;
    return new UserError(
      `${this.path} is damaged, and has been left as it is. ${remedy}`,
      precious ? 'needs-restore' : undefined,
    );
  }

  private open(): Database {
    const folder = dirname(this.path);
    if (!existsSync(this.path)) {
      // A fresh file's backups would in time push out the only copies of the labels.
      if (this.hasBackups()) {
        throw new UserError(
          `${this.path} is missing, but has backups. ${this.schema.remedy} Or move ${join(folder, 'backups')} away to start afresh.`,
          'needs-restore',
        );
      }
      mkdirSync(folder, { recursive: true });
      const ignoreFile = join(folder, '.gitignore');
      if (!existsSync(ignoreFile)) writeFileSync(ignoreFile, `${ignoredByGit.join('\n')}\n`);
      if (this.schema.precious) createWhole(this.path, this.schema);
    }
    const database = connect(this.path);
    try {
      database.pragma('synchronous = FULL');
      const { migrations, precious } = this.schema;
      const version = formatVersion(database);
      checkFormatVersion(version, migrations.length, this.path);
      // SQLite takes a file that was cut to nothing for a new one.
      if (precious && (version === 0 || !isSound(database))) throw this.damageError();
      if (version < migrations.length) migrateOrView(database, this.schema);
      // Cutting the journal short is durable without the second sync that deleting it needs.
      database.pragma('journal_mode = TRUNCATE');
      this.inode = inodeOf(this.path);
      return database;
    } catch (error) {
      database.close();
      throw error;
    }
  }
}

function migrate(database: Database, migrations: string[]): void {
  database
    .transaction(() => {
      // Read again under the lock: another process may have got here first.
      for (const migration of migrations.slice(formatVersion(database))) database.exec(migration);
      database.pragma(`user_version = ${migrations.length}`);
    })
    .immediate();
}

/** The file appears with its tables, so that an empty one always means damage. */
function createWhole(path: string, { migrations }: Schema): void {
  const lock = lockFile(path, 20_000);
  try {
    if (existsSync(path)) return;
    const draft = connect(join(lock.folder, 'new'));
    try {
      migrate(draft, migrations);
    } finally {
      draft.close();
    }
    renameSync(draft.name, path);
  } finally {
    lock.release();
  }
}

/** A project on a read-only disk, or in a colleague's folder, must still open after an upgrade. */
function migrateOrView(database: Database, { migrations, readOnlyViews }: Schema): void {
  try {
    migrate(database, migrations);
  } catch (error) {
    const views = readOnlyViews?.[formatVersion(database)];
    if (!views || !/READONLY|CANTOPEN/.test(String((error as { code?: unknown }).code))) throw error;
    database.exec(views);
    database.pragma('query_only = ON');
  }
}
