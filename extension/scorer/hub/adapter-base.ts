import { existsSync, readdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { getHFHubCachePath } from '@huggingface/hub';
import { baseModelError } from '../../domain/model-reference';

export const hubIdPattern = /^\w[\w.-]*\/\w[\w.-]*$/;

/** For a snapshot in a hub cache, on this machine or another. */
export function hubIdOf(folder: string): string | undefined {
  return /models--([^/\\]+?)--([^/\\]+)[/\\]snapshots/.exec(folder)?.slice(1).join('/');
}

function cachedIdsNamed(name: string): string[] {
  const cache = getHFHubCachePath();
  return (existsSync(cache) ? readdirSync(cache) : [])
    .map((entry) => entry.split('--'))
    .filter(([kind, , model]) => kind === 'models' && model === name)
    .map(([, owner]) => `${owner}/${name}`);
}

/**
 * The folder or hub id of an adapter's base. `written` is what the trainer was given, which is often a path on
 * another machine. A relative one is tried from each of `folders`.
 */
export function findBase(written: string, folders: string[], isWhole: (folder: string) => boolean): string {
  const here = written && folders.map((folder) => resolve(folder, written)).find(isWhole);
  if (here) return here;
  const path = written.replaceAll('\\', '/').replace(/\/+$/, '');
  const cachedId = hubIdOf(path);
  if (cachedId) {
    const sameCommit = join(getHFHubCachePath(), path.slice(path.lastIndexOf('models--')));
    return isWhole(sameCommit) ? sameCommit : cachedId;
  }
  // ms-swift downloads from ModelScope, whose cache writes a dot as three underscores.
  const mirrored = /modelscope\/hub\/(?:models\/)?([^/]+\/[^/]+)$/.exec(path)?.[1];
  if (mirrored) return mirrored.replaceAll('___', '.');
  const namesakes = cachedIdsNamed(path.slice(path.lastIndexOf('/') + 1));
  if (hubIdPattern.test(path)) return path;
  if (namesakes.length === 1) return namesakes[0];
  throw baseModelError(
    `The adapter ${written ? `was trained on ${written}, which is neither on this machine nor a hub id` : 'does not name its base model'}.`,
  );
}
