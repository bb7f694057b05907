import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join, resolve, sep } from 'node:path';
import { UserError } from '../../domain/errors';
import { parseStored } from '../../domain/stored-format';
import { writeAtomically } from '../../platform/atomic-file';
import type { Project } from '../../store/project';

/** Of every file of an eval set, a pack and a return. */
export const formatVersion = 1;

/** Where things are in an eval set's folder. An annotator's copy has only their own files and `images`. */
export const layout = {
  plan: 'plan.json',
  questions: 'questions.json',
  guideline: 'guideline.md',
  decisions: 'decisions.jsonl',
  annotators: 'annotators',
  images: 'images',
  rollouts: (set: string): string => `${set}.rollouts.jsonl`,
  share: (annotator: string): string => `annotators/${annotator}.jsonl`,
  brief: (annotator: string): string => `annotators/${annotator}.json`,
  votes: (annotator: string): string => `votes/${annotator}.jsonl`,
};

export function setsFolder(project: Project): string {
  return join(project.folder, 'eval-sets');
}

/** A folder whose name begins with a dot is still being written. */
export function setFolders(project: Project): string[] {
  const parent = setsFolder(project);
  const names = existsSync(parent) ? readdirSync(parent).sort() : [];
  return names.filter((name) => !name.startsWith('.')).map((name) => join(parent, name));
}

export function readStored(path: string): unknown {
  return parseStored(readFileSync(path, 'utf8'), formatVersion, path);
}

export function storedText(value: object): string {
  return `${JSON.stringify({ version: formatVersion, ...value }, null, 1)}\n`;
}

export function writeStored(path: string, value: object): Promise<void> {
  return writeAtomically(path, storedText(value));
}

/** An output must not take the place of a set's own files. */
export function checkOutside(folder: string, out: string): void {
  if (`${resolve(out)}${sep}`.startsWith(`${dirname(folder)}${sep}`))
    throw new UserError(`${out} is inside the folder of the eval sets. Choose another place.`);
}
