import { accessSync, constants, existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { realPath } from '../platform/atomic-file';

export const projectFolderName = '.prm-lens';

/** The folders that hold a project, from `start` upward. */
function rootsAbove(start: string): string[] {
  const own = existsSync(join(start, projectFolderName)) ? [start] : [];
  return start === dirname(start) ? own : [...own, ...rootsAbove(dirname(start))];
}

/** The root of each project that a path lies in, as it is spelled or behind its links. Nearest first. */
export function projectsAround(paths: readonly string[]): string[] {
  const starts = paths.flatMap((path) => [resolve(path), realPath(path)]);
  return [...new Set(starts.flatMap(rootsAbove).map(realPath))];
}

/** A colleague's project, or one on a read-only disk, could not take a label or a score. */
function isWritable(root: string): boolean {
  try {
    accessSync(join(root, projectFolderName), constants.W_OK);
    return true;
  } catch {
    return false;
  }
}

/**
 * Where labels and scores are kept: the nearest project upward from the working folder, else from the data, else the
 * working folder itself. With `mustWrite`, a read-only project above the working folder is passed over too.
 */
export function findProjectRoot(
  workingFolder: string,
  { dataPaths = [], mustWrite = false }: { dataPaths?: readonly string[]; mustWrite?: boolean },
): string {
  const start = resolve(workingFolder);
  const nearest = rootsAbove(start).at(0);
  if (nearest && (nearest === start || !mustWrite || isWritable(nearest))) return nearest;
  const ofData = projectsAround(dataPaths).at(0);
  return ofData && isWritable(ofData) ? ofData : start;
}

/** The project that the data lies in, where that is not the one at `root`. */
export function otherProjectOf(dataPaths: readonly string[], root: string): string | undefined {
  const ofData = projectsAround(dataPaths).at(0);
  return ofData === realPath(root) ? undefined : ofData;
}
