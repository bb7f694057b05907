import { existsSync, readdirSync, statSync } from 'node:fs';
import { dirname, join, resolve, sep } from 'node:path';
import type { z } from 'zod';
import { UserError } from '../../domain/errors';
import type { StoredFormat } from '../../domain/stored-format';
import { writeAtomically } from '../../platform/atomic-file';
import { readStoredJson } from '../../platform/stored-json';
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
  assignment: (annotator: string): string => `annotators/${annotator}.jsonl`,
  brief: (annotator: string): string => `annotators/${annotator}.json`,
  /** The latest version of the guideline that the annotator has opened. */
  guidelineRead: (annotator: string): string => `annotators/${annotator}.read`,
  votes: (annotator: string): string => `votes/${annotator}.jsonl`,
};

/** A pack is a zip of these and of `images/`. */
export const packEntries = { brief: 'pack.json', rollouts: 'rollouts.jsonl', votes: 'own-labels.jsonl' };

export function setsFolder(project: Project): string {
  return join(project.folder, 'eval-sets');
}

/** A folder whose name begins with a dot is still being written. An empty folder or a stray file is no set. */
export function setFolders(project: Project): string[] {
  const parent = setsFolder(project);
  const names = existsSync(parent) ? readdirSync(parent).sort() : [];
  return names
    .filter((name) => !name.startsWith('.'))
    .map((name) => join(parent, name))
    .filter(
      (path) => statSync(path, { throwIfNoEntry: false })?.isDirectory() && readdirSync(path).length > 0,
    );
}

/** An image is named by its content, so that its name tells nothing of where it came from. */
export function imageStem(sha256: string): string {
  return sha256.slice(0, 32);
}

export function formatOf<Value>(shape: z.ZodType<Value>): StoredFormat<Value> {
  return { version: formatVersion, shape };
}

export function readStored<Value>(shape: z.ZodType<Value>, path: string): Value {
  return readStoredJson(path, formatOf(shape));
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
