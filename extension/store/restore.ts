import { copyFileSync, existsSync, renameSync, statSync } from 'node:fs';
import { UserError } from '../domain/errors';
import { fileStamp, listBackups } from './backups';
import { checkDatabaseSupport, connect, formatVersion, isSound } from './connection';

export interface Restored {
  /** When the backup was made. Later labels are only in the damaged file. */
  time: string;
  damagedCopy?: string;
}

function holdsSoundData(path: string): boolean {
  try {
    const database = connect(path);
    try {
      return formatVersion(database) > 0 && isSound(database);
    } finally {
      database.close();
    }
  } catch (error) {
    if (/CORRUPT|NOTADB/.test(String((error as { code?: unknown }).code))) return false;
    throw error;
  }
}

/** Puts the newest sound backup in place of a damaged or missing database. The damaged one is kept beside it. */
export function restoreFromBackup(path: string): Restored {
  checkDatabaseSupport();
  const exists = existsSync(path);
  if (exists && holdsSoundData(path)) throw new UserError(`${path} is sound, so nothing was restored.`);
  const backup = listBackups(path).find(holdsSoundData);
  if (!backup) throw new UserError(`There is no sound backup of ${path}.`);
  const damagedCopy = exists ? `${path}.${fileStamp()}.damaged` : undefined;
  copyFileSync(backup, `${path}.partial`);
  if (damagedCopy) renameSync(path, damagedCopy);
  // A journal that stayed would be played back into the restored file.
  if (existsSync(`${path}-journal`)) renameSync(`${path}-journal`, `${path}-journal.${fileStamp()}.damaged`);
  renameSync(`${path}.partial`, path);
  return { time: statSync(backup).mtime.toISOString(), damagedCopy };
}
