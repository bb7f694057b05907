import {
  appendFileSync,
  copyFileSync,
  existsSync,
  linkSync,
  mkdirSync,
  readdirSync,
  renameSync,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import { fileState } from '../../corpus/file-state';
import type { SetIdentity } from '../../domain/evalset/plan';
import { layout } from './set-folder';

// A set's backup has the layout of its folder. A backup that fails must not fail a save that is on the disk, as it
// would for an annotator who may write only to the set's folder. The next save tries again.

export interface SetPlace {
  folder: string;
  set: SetIdentity;
}

export function backupsIn(projectFolder: string): string {
  return join(projectFolder, 'backups', 'eval-sets');
}

/** The id keeps a dropped set's backup apart from that of a later set of its name. */
export function backupOf({ folder, set }: SetPlace): string {
  return join(backupsIn(dirname(dirname(folder))), `${basename(folder)}.${set.id}`);
}

export function isLog(name: string): boolean {
  return name === layout.decisions || dirname(name) === dirname(layout.votes(''));
}

/** Relative paths, without locks and unfinished files. */
export function filesBelow(folder: string, root = folder): string[] {
  return (existsSync(folder) ? readdirSync(folder, { withFileTypes: true }) : [])
    .filter(({ name }) => !name.endsWith('.partial'))
    .flatMap((entry) => {
      const path = join(folder, entry.name);
      return entry.isDirectory() ? filesBelow(path, root) : relative(root, path);
    });
}

export function copyWhole(from: string, to: string): void {
  mkdirSync(dirname(to), { recursive: true });
  const partial = `${to}.${process.pid}.partial`;
  copyFileSync(from, partial);
  renameSync(partial, to);
}

function attempt(work: () => void): boolean {
  try {
    work();
    return true;
  } catch {
    return false;
  }
}

/** All but the logs. Images and rollouts never change, so they are copied once, and images are linked if they can be. */
export function backUpSet(place: SetPlace): void {
  attempt(() => {
    for (const name of filesBelow(place.folder).filter((name) => !isLog(name))) {
      const [from, to] = [join(place.folder, name), join(backupOf(place), name)];
      const isImage = dirname(name) === layout.images;
      if ((isImage || name.endsWith('.jsonl')) && existsSync(to)) continue;
      mkdirSync(dirname(to), { recursive: true });
      if (!isImage || !attempt(() => linkSync(from, to))) copyWhole(from, to);
    }
    // The sets themselves may be in git, and their copies should not be.
    writeFileSync(join(dirname(backupOf(place)), '.gitignore'), '*\n');
  });
}

/** For the holder of the log's lock, who has just appended `lines` to a log that has all that its backup has. */
export function backUpLog(place: SetPlace, name: string, lines: string): void {
  const [log, backup] = [join(place.folder, name), join(backupOf(place), name)];
  if (!existsSync(backupOf(place))) backUpSet(place);
  attempt(() => {
    const kept = fileState(backup)?.size;
    if (kept !== undefined && kept + Buffer.byteLength(lines) === fileState(log)?.size)
      appendFileSync(backup, lines);
    else copyWhole(log, backup);
  });
}
