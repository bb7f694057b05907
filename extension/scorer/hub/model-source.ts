import { existsSync, readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { UserError } from '../../domain/errors';
import type { Job } from '../../domain/job';
import { knownModels } from '../../domain/known-models';
import { cachePath } from '../../platform/folders';
import { readArchitecture } from '../checkpoint/architecture';
import {
  hintFiles,
  protocolFile,
  settingsFiles,
  tokenizerFiles,
  vocabularyFiles,
  weightFiles,
  weightIndexFile,
} from '../checkpoint/checkpoint-files';
import { bytesToFetch } from './download';
import { cachedSnapshot, describeRepository, fetchFiles, markCurrent, type HubFile } from './hub';
import { linkOrCopy } from './links';

/** Where a checkpoint is, or how to get it. */
export interface ModelSource {
  name: string;
  /** Set where the model has yet to be fetched. */
  download?: { bytes: number; licence: string };
  /** Gives the checkpoint's folder, after the download if there is one. */
  obtain: (job: Job) => Promise<string>;
}

const smallFiles = [...settingsFiles, ...Object.values(hintFiles), weightIndexFile, protocolFile];

/** Trainers call every checkpoint the same, and the hub's cache calls it by a commit. */
function nameOfFolder(folder: string): string {
  const cached = /models--([^/\\]+?)--([^/\\]+)[/\\]snapshots/.exec(folder);
  if (cached) return `${cached[1]}/${cached[2]}`;
  const name = basename(folder);
  return /^(checkpoint|final|best|last)([-_]\w+)?$/.test(name)
    ? `${basename(dirname(folder))}/${name}`
    : name;
}

function hasVocabulary(names: string[]): boolean {
  return vocabularyFiles.some((name) => names.includes(name));
}

function isWhole(folder: string | undefined): folder is string {
  try {
    const names = folder ? readdirSync(folder) : [];
    return names.includes('config.json') && hasVocabulary(names) && weightFiles(folder ?? '').length > 0;
  } catch {
    return false;
  }
}

async function hubSource(id: string, signal: AbortSignal): Promise<ModelSource> {
  const joined = cachePath('models', 'joined', id.replace('/', '--'));
  const cached = [cachedSnapshot(id), joined].find(isWhole);
  if (cached) return { name: id, obtain: () => Promise.resolve(cached) };

  const repository = await describeRepository(id, signal);
  const weights = repository.files.filter(({ name }) => /^model.*\.safetensors$/.test(name));
  if (weights.length === 0)
    throw new UserError(`${id} has no model.safetensors. Other kinds of weights are not read.`);
  const small = repository.files.filter(({ name }) => smallFiles.includes(name));
  const lenderId =
    !hasVocabulary(small.map(({ name }) => name)) && knownModels.find((known) => known.id === id)?.tokenizer;
  const lender = lenderId ? await describeRepository(lenderId, signal) : undefined;
  const lent: HubFile[] = lender?.files.filter(({ name }) => tokenizerFiles.includes(name)) ?? [];
  const bytes = [...small, ...lent, ...weights].reduce((sum, file) => sum + bytesToFetch(file), 0);
  return {
    name: id,
    download: { bytes, licence: repository.licence },
    async obtain(job) {
      // An architecture that cannot run is refused before its gigabytes are fetched.
      readArchitecture(await fetchFiles(repository, small, job));
      const snapshot = await fetchFiles(repository, weights, job);
      await markCurrent(repository);
      if (!lender) return snapshot;
      const lentFolder = await fetchFiles(lender, lent, job);
      for (const [folder, files] of [
        [lentFolder, lent],
        [snapshot, [...small, ...weights]],
      ] as const) {
        for (const { name } of files) await linkOrCopy(join(folder, name), join(joined, name));
      }
      return joined;
    },
  };
}

/** `reference` is a folder, relative to `base`, or a hub id. Only a model that is in neither place needs the network. */
export async function locateModel(
  reference: string,
  base: string,
  signal: AbortSignal,
): Promise<ModelSource> {
  const text = reference.trim().replace(/^https:\/\/huggingface\.co\/([^/]+\/[^/]+).*/, '$1');
  const folder = resolve(base, text.replace(/^~(?=$|[/\\])/, homedir()));
  if (existsSync(folder)) return { name: nameOfFolder(folder), obtain: () => Promise.resolve(folder) };
  // A slip in the name of a folder is not sent to the hub.
  if (
    /^\w[\w.-]*\/\w[\w.-]*$/.test(text) &&
    (!existsSync(dirname(folder)) || knownModels.some(({ id }) => id === text))
  ) {
    return hubSource(text, signal);
  }
  throw new UserError(
    `${folder} does not exist. Name a checkpoint folder, or a hub id such as ${knownModels[0].id}.`,
  );
}
