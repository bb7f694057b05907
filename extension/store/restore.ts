import { copyFileSync, existsSync, mkdirSync, renameSync, rmSync, statSync } from 'node:fs';
import { UserError } from '../domain/errors';
import type { Restored } from '../domain/label-wording';
import { fileStamp, listBackups } from './backups';
import { checkDatabaseSupport, connect, formatVersion, isDamage, isSound } from './connection';
import { Project } from './project';
import { salvageLabels } from './salvage';

function holdsSoundData(path: string): boolean {
  try {
    const database = connect(path);
    try {
      return formatVersion(database) > 0 && isSound(database);
    } finally {
      database.close();
    }
  } catch (error) {
    if (isDamage(error)) return false;
    throw error;
  }
}

/** Replaces a damaged or missing database with its newest sound backup and what can be salvaged. The damaged one is kept. */
export function restoreFromBackup(path: string): Restored {
  checkDatabaseSupport();
  const exists = existsSync(path);
  if (exists && holdsSoundData(path)) throw new UserError(`${path} is sound, so nothing was restored.`);
  const backup = listBackups(path).find(holdsSoundData);
  if (!backup && !exists) throw new UserError(`${path} does not exist, and has no sound backup.`);

  const scratchRoot = `${path}.${process.pid}.partial`;
  const { folder, labelsFile: rebuilt } = new Project(scratchRoot);
  try {
    mkdirSync(folder, { recursive: true });
    if (backup) copyFileSync(backup, rebuilt.path);
    const salvaged = rebuilt.write((database) => (exists ? salvageLabels(path, database) : 0));
    rebuilt.close();
    if (!backup && salvaged === 0) {
      throw new UserError(
        `There is no sound backup of ${path}, and no label can be read from it. Move it away to start afresh.`,
      );
    }
    const stamp = fileStamp();
    const damagedCopy = exists ? `${path}.${stamp}.damaged` : undefined;
    if (damagedCopy) renameSync(path, damagedCopy);
    // A journal that stayed would be played back into the restored file.
    if (existsSync(`${path}-journal`)) renameSync(`${path}-journal`, `${path}-journal.${stamp}.damaged`);
    renameSync(rebuilt.path, path);
    return { time: backup ? statSync(backup).mtime.toISOString() : undefined, salvaged, damagedCopy };
  } finally {
    rebuilt.close();
    rmSync(scratchRoot, { recursive: true, force: true });
  }
}
