import { existsSync, readdirSync, statSync } from 'node:fs';
import { join, parse } from 'node:path';
import { fileState } from '../../corpus/file-state';
import { UserError } from '../../domain/errors';
import type { RestoredSet } from '../../domain/evalset/reports';
import { sumOf } from '../../domain/lists';
import type { Project } from '../../store/project';
import { backupOf, backupsIn, copyWhole, filesBelow, isLog, type SetPlace } from './backup';
import { isPlanned, loadSet } from './eval-set';
import { setsFolder } from './set-folder';
import { assignmentsIn } from './assignment';
import { restoreVotes } from './vote-file';

/** For each set's name, the id of its newest backup. */
export function backedUpSets(project: Project): Map<string, string> {
  const parent = backupsIn(project.folder);
  const made = (name: string): number => statSync(join(parent, name)).mtimeMs;
  const names = (existsSync(parent) ? readdirSync(parent) : []).filter((name) =>
    /\.[0-9a-f]{12}$/.test(name),
  );
  return new Map(names.sort((a, b) => made(a) - made(b)).map((name) => [parse(name).name, name.slice(-12)]));
}

/** Brings back lost and emptied files, and lost label events. It replaces nothing that is there. */
export function restoreFolder(place: SetPlace): RestoredSet {
  const backup = backupOf(place);
  const names = filesBelow(backup);
  const lost = names.filter((name) => !isLog(name) && !fileState(join(place.folder, name))?.size);
  for (const name of lost) copyWhole(join(backup, name), join(place.folder, name));
  const events = sumOf(names.filter(isLog), (name) => restoreVotes({ ...place, name }));
  return { name: place.set.name, files: lost.length, events };
}

/** The id of the set that stands in a folder, unless the files that say it are lost. */
function idIn(folder: string): string | undefined {
  try {
    return isPlanned(folder) ? loadSet(folder).plan.set.id : assignmentsIn(folder).at(0)?.brief.set.id;
  } catch {
    return undefined;
  }
}

export function restoreSet(project: Project, named: string): RestoredSet {
  const name = named.normalize();
  const folder = join(setsFolder(project), name);
  const newest = backedUpSets(project).get(name);
  const place = newest && { folder, set: { name, id: idIn(folder) ?? newest } };
  if (place && existsSync(backupOf(place))) return restoreFolder(place);
  throw new UserError(`There is no backup of the eval set "${name}" in ${backupsIn(project.folder)}.`);
}
