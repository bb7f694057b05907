import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { UserError } from '../../domain/errors';
import type { SetIdentity } from '../../domain/evalset/plan';
import type { Job } from '../../domain/job';
import { writeAtomically } from '../../platform/atomic-file';
import type { Project } from '../../store/project';
import { backUpSet } from './backup';
import { isPlanned } from './eval-set';
import { blindLine } from './frozen-file';
import { withPack, type Pack } from './pack-reading';
import { restoreFolder } from './restoring';
import { layout, setFolders, setsFolder, writeStored } from './set-folder';
import { assignmentIn, assignmentPath, assignmentsIn, ownVoteFile, type Assignment } from './assignment';
import { appendVotes } from './vote-file';

/** Two leads may give their sets one name, so the id decides. */
function folderFor(project: Project, { id, name }: SetIdentity): string {
  const folders = setFolders(project).filter(
    (folder) => assignmentsIn(folder).length > 0 || isPlanned(folder),
  );
  const known = folders.find((folder) => assignmentsIn(folder).some(({ brief }) => brief.set.id === id));
  const taken = folders.some((folder) => basename(folder).toLowerCase() === name.toLowerCase());
  return known ?? join(setsFolder(project), taken ? `${name} (${id})` : name);
}

async function unpackInto(folder: string, pack: Pack, job: Job): Promise<Assignment> {
  const assignment = { folder, brief: pack.brief };
  const earlier = assignmentIn(folder, pack.brief.annotator);
  const missing = pack.images.filter((name) => !existsSync(join(folder, name)));
  for (const [done, name] of missing.entries()) {
    job.signal.throwIfAborted();
    job.report({ stage: 'Unpacking', done, total: missing.length });
    await writeAtomically(join(folder, name), await pack.readImage(name));
  }
  // Rollouts never change once they are here, so no pack can part an annotator from their labels.
  if (!existsSync(assignmentPath(assignment)))
    await writeAtomically(assignmentPath(assignment), pack.rollouts.map(blindLine).join(''));
  if (!earlier || earlier.brief.edition < pack.brief.edition)
    await writeStored(join(folder, layout.brief(pack.brief.annotator)), pack.brief);
  const file = ownVoteFile(assignment);
  // Labels that were given here before the set's folder was lost may be newer than the pack's.
  restoreFolder(file);
  appendVotes(file, () => pack.votes);
  backUpSet(file);
  return assignment;
}

/** Copies a pack into the project. Opening it again, or a later pack of the same set, keeps every label. */
export function openPack(project: Project, path: string, job: Job): Promise<Assignment> {
  return withPack(path, async (pack) => {
    const { set, annotator } = pack.brief;
    const folder = folderFor(project, set);
    if (isPlanned(folder)) {
      // The lead's own folder is the original, and no pack writes to it.
      const assignment = assignmentIn(folder, annotator);
      if (!assignment) throw new UserError(`${set.name} has no annotator ${annotator}.`);
      return assignment;
    }
    const isNew = !existsSync(folder);
    try {
      return await unpackInto(folder, pack, job);
    } catch (error) {
      if (isNew) await rm(folder, { recursive: true, force: true });
      throw error;
    }
  });
}
