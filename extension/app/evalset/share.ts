import { existsSync, readdirSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { briefSchema, type Brief } from '../../domain/evalset/plan';
import { isSetFolder, layout, readStored } from './set-folder';
import { checked, FileMemo } from './stored-files';

/** One annotator's part of a set, in the set's own folder or unpacked from their pack. */
export interface Share {
  folder: string;
  brief: Brief;
}

const briefs = new FileMemo((path) => checked(briefSchema, readStored(path), path));

export function shareIn(folder: string, annotator: string): Share | undefined {
  const path = join(folder, layout.brief(annotator));
  return existsSync(path) ? { folder, brief: briefs.get(path) } : undefined;
}

export function sharesIn(folder: string): Share[] {
  const parent = join(folder, layout.annotators);
  return (existsSync(parent) ? readdirSync(parent).sort() : [])
    .filter((name) => name.endsWith('.json') && !name.startsWith('.'))
    .flatMap((name) => shareIn(folder, basename(name, '.json')) ?? []);
}

/** The file that an editor opens says who is labelling, whatever their name in git or the settings. */
export function shareAt(paths: readonly string[]): Share | undefined {
  const folder = dirname(dirname(paths[0]));
  const annotator = basename(paths[0], '.jsonl');
  const fits =
    paths.length === 1 && isSetFolder(folder) && join(folder, layout.share(annotator)) === paths[0];
  return fits ? shareIn(folder, annotator) : undefined;
}

export function sharePath({ folder, brief }: Share): string {
  return join(folder, layout.share(brief.annotator));
}

export function votesPath({ folder, brief }: Share): string {
  return join(folder, layout.votes(brief.annotator));
}
