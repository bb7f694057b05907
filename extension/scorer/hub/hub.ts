import { existsSync } from 'node:fs';
import { join } from 'node:path';
import {
  getHFHubCachePath,
  getRepoFolderName,
  HubApiError,
  listFiles,
  modelInfo,
  type ListFileEntry,
} from '@huggingface/hub';
import { UserError } from '../../domain/errors';
import type { Job } from '../../domain/job';
import { writeAtomically } from '../../platform/atomic-file';
import { networkCause, type RequestOptions } from '../../platform/network';
import { readText } from '../checkpoint/checkpoint-files';
import { HubAccess } from './access';
import { downloadAll, type Download } from './download';
import { linkOrCopy } from './links';

export interface HubFile extends Download {
  name: string;
}

/** One commit of a model on the hub. */
export interface HubRepository {
  id: string;
  commit: string;
  licence: string;
  /** The files at its top level, each with its place in the hub's cache. */
  files: HubFile[];
}

function repositoryFolder(id: string): string {
  return join(getHFHubCachePath(), getRepoFolderName({ name: id, type: 'model' }));
}

/** Where the hub's cache has this model, whether PRM Lens or Python put it there. It may lack files. */
export function cachedSnapshot(id: string): string | undefined {
  const commit = readText(join(repositoryFolder(id), 'refs'), 'main')?.trim();
  const folder = commit && join(repositoryFolder(id), 'snapshots', commit);
  return folder && existsSync(folder) ? folder : undefined;
}

function explain(error: unknown, id: string, hub: HubAccess): UserError {
  if (error instanceof HubApiError && [401, 403, 404].includes(error.statusCode))
    return new UserError(hub.explainHidden(id, error.statusCode));
  return new UserError(`${hub.url} could not be asked about ${id}: ${networkCause(error)}.`);
}

export async function describeRepository(id: string, signal: AbortSignal): Promise<HubRepository> {
  if (/^(1|on|yes|true)$/i.test(process.env.HF_HUB_OFFLINE ?? '')) {
    throw new UserError(`${id} is not in the hub's cache, and HF_HUB_OFFLINE forbids a download.`);
  }
  const hub = new HubAccess();
  const access = {
    hubUrl: hub.url,
    fetch: ((url: string, init?: RequestOptions) =>
      hub.get(url, { headers: init?.headers, signal })) as unknown as typeof fetch,
  };
  try {
    const { sha: commit, cardData } = await modelInfo({
      ...access,
      name: id,
      revision: 'main',
      additionalFields: ['sha', 'cardData'],
    });
    const entries: ListFileEntry[] = [];
    for await (const entry of listFiles({ ...access, repo: id, revision: commit })) entries.push(entry);
    const files = entries
      .filter(({ type, path }) => type === 'file' && /^\w[\w.-]*$/.test(path))
      .map(({ path: name, size, oid = '', lfs }) => ({
        name,
        size,
        sha256: lfs?.oid,
        blob: lfs?.oid ?? oid,
      }));
    // These become file names.
    if (![commit, ...files.map(({ blob }) => blob)].every((hash) => /^[0-9a-f]+$/.test(hash))) {
      throw new Error('its answer has a hash that is not hexadecimal');
    }
    const card = cardData as { license?: string; license_name?: string } | undefined;
    return {
      id,
      commit,
      licence: String(card?.license_name ?? card?.license ?? 'not stated'),
      files: files.map(({ blob, ...file }) => ({
        ...file,
        get: hub.get,
        explainRefusal: (status) => hub.explainGated(id, status),
        url: `${hub.url}/${id}/resolve/${commit}/${file.name}`,
        path: join(repositoryFolder(id), 'blobs', blob),
      })),
    };
  } catch (error) {
    signal.throwIfAborted();
    throw explain(error, id, hub);
  }
}

/** Puts files into the hub's cache as huggingface_hub lays it out, and gives the snapshot's folder. */
export async function fetchFiles({ id, commit }: HubRepository, files: HubFile[], job: Job): Promise<string> {
  const snapshot = join(repositoryFolder(id), 'snapshots', commit);
  const missing = files.filter(({ name }) => !existsSync(join(snapshot, name)));
  await downloadAll(missing, job);
  for (const { name, path } of missing) await linkOrCopy(path, join(snapshot, name));
  return snapshot;
}

export function markCurrent({ id, commit }: HubRepository): Promise<void> {
  return writeAtomically(join(repositoryFolder(id), 'refs', 'main'), commit);
}
