import { existsSync, readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { UserError } from '../../domain/errors';
import { unwatchedJob, type Job } from '../../domain/job';
import { knownModels } from '../../domain/known-models';
import { baseModelError } from '../../domain/model-reference';
import { cachePath } from '../../platform/folders';
import { readAdapterConfig } from '../checkpoint/adapter-config';
import {
  adapterFiles,
  chatTemplateFiles,
  hintFiles,
  protocolFile,
  settingsFiles,
  tokenizerFiles,
  vocabularyFiles,
  weightFiles,
  weightIndexFile,
} from '../checkpoint/checkpoint-files';
import { readArchitecture } from '../families/architecture';
import { openModel, type Model } from '../model';
import { findBase, hubIdOf, hubIdPattern } from './adapter-base';
import { bytesToFetch } from './download';
import {
  cachedSnapshot,
  describeRepository,
  fetchFiles,
  markCurrent,
  type HubFile,
  type HubRepository,
} from './hub';
import { linkOrCopy } from './links';

/** Where a checkpoint is, or how to get it. */
export interface ModelSource {
  name: string;
  /** Set where the model has yet to be fetched. */
  download?: { bytes: number; licence: string };
  /** Gives the checkpoint's folder, after the download if there is one. */
  obtain: (job: Job) => Promise<string>;
  /** Set for a LoRA adapter. */
  base?: ModelSource;
}

/** Where a checkpoint is, and where its adapter_config.json can be read before the weights have come. */
type Found = ModelSource & { adapterFolder?: string };

const smallFiles = [
  ...settingsFiles,
  ...Object.values({ ...hintFiles, ...chatTemplateFiles }),
  weightIndexFile,
  protocolFile,
];

/** Trainers call every checkpoint the same, and the hub's cache calls it by a commit. */
function nameOfFolder(folder: string): string {
  const id = hubIdOf(folder);
  if (id) return id;
  const name = basename(folder);
  return /^(checkpoint|final|best|last)([-_]\w+)?$/.test(name)
    ? `${basename(dirname(folder))}/${name}`
    : name;
}

function hasVocabulary(names: string[]): boolean {
  return vocabularyFiles.some((name) => names.includes(name));
}

function isWhole(folder: string | undefined): boolean {
  try {
    const names = folder ? readdirSync(folder) : [];
    return names.includes('config.json') && hasVocabulary(names) && weightFiles(folder ?? '').length > 0;
  } catch {
    return false;
  }
}

function inFolder(name: string, folder: string): Found {
  const adapterFolder = existsSync(join(folder, adapterFiles.config)) ? folder : undefined;
  return { name, adapterFolder, obtain: () => Promise.resolve(folder) };
}

async function hubAdapter(repository: HubRepository, signal: AbortSignal): Promise<Found> {
  const named = (names: string[]): HubFile[] => repository.files.filter(({ name }) => names.includes(name));
  const files = named([...smallFiles, adapterFiles.weights]);
  return {
    name: repository.id,
    adapterFolder: await fetchFiles(repository, named([adapterFiles.config]), { ...unwatchedJob, signal }),
    download: {
      bytes: files.reduce((sum, file) => sum + bytesToFetch(file), 0),
      licence: repository.licence,
    },
    async obtain(job) {
      const snapshot = await fetchFiles(repository, files, job);
      await markCurrent(repository);
      return snapshot;
    },
  };
}

async function hubSource(id: string, signal: AbortSignal): Promise<Found> {
  const joined = cachePath('models', 'joined', id.replace('/', '--'));
  const cached = [cachedSnapshot(id), joined].find(
    (folder) =>
      isWhole(folder) ||
      Object.values(adapterFiles).every((name) => folder && existsSync(join(folder, name))),
  );
  if (cached) return inFolder(id, cached);
  const renamed = knownModels.find(({ formerId }) => formerId === id);
  if (renamed) return hubSource(renamed.id, signal);

  const repository = await describeRepository(id, signal);
  const weights = repository.files.filter(({ name }) => /^model.*\.safetensors$/.test(name));
  if (weights.length === 0 && repository.files.some(({ name }) => name === adapterFiles.weights))
    return hubAdapter(repository, signal);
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
      readArchitecture({ folder: await fetchFiles(repository, small, job) });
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

async function find(reference: string, root: string, signal: AbortSignal): Promise<Found> {
  const text = reference.trim().replace(/^https:\/\/huggingface\.co\/([^/]+\/[^/]+).*/, '$1');
  const folder = resolve(root, text.replace(/^~(?=$|[/\\])/, homedir()));
  if (existsSync(folder)) return inFolder(nameOfFolder(folder), folder);
  // A slip in the name of a folder is not sent to the hub.
  if (hubIdPattern.test(text) && (!existsSync(dirname(folder)) || knownModels.some(({ id }) => id === text)))
    return hubSource(text, signal);
  throw new UserError(
    `${folder} does not exist. Name a checkpoint folder, or a hub id such as ${knownModels[0].id}.`,
  );
}

/**
 * `reference` is a folder, relative to `root`, or a hub id, and so is the `baseReference` that overrides an adapter's
 * own base. Only a model that is in neither place needs the network.
 */
export async function locateModel(
  reference: string,
  root: string,
  signal: AbortSignal,
  baseReference?: string,
): Promise<ModelSource> {
  const { adapterFolder, ...source } = await find(reference, root, signal);
  if (!adapterFolder) {
    if (baseReference) throw new UserError(`${source.name} is no LoRA adapter, so it takes no base model.`);
    return source;
  }
  const written = readAdapterConfig(adapterFolder)?.base_model_name_or_path ?? '';
  if (!baseReference && isWhole(adapterFolder)) {
    throw baseModelError(
      `${adapterFolder} holds both a whole model and an adapter, which may or may not be merged into it. Move the adapter's files away to use the model alone.`,
    );
  }
  // A trainer is often started one or two folders above the checkpoints that it writes.
  const starts = [root, ...['.', '..', '../..', '../../..'].map((up) => join(adapterFolder, up))];
  const base = await find(baseReference || findBase(written, starts, isWhole), root, signal).catch(
    (error: unknown) => {
      if (!(error instanceof UserError)) throw error;
      throw baseModelError(`The adapter's base model cannot be had. ${error.message}`);
    },
  );
  if (base.adapterFolder && !isWhole(base.adapterFolder))
    throw new UserError(`The base ${base.name} is an adapter itself. Merge it into its own base first.`);
  const downloads = [source.download, base.download].filter((download) => download !== undefined);
  const download = {
    bytes: downloads.reduce((sum, { bytes }) => sum + bytes, 0),
    licence: [...new Set(downloads.map(({ licence }) => licence))].join(', and for its base '),
  };
  return { ...source, base, download: downloads.length > 0 ? download : undefined };
}

/** Downloads what is missing, and opens the model. */
export async function obtainModel(
  source: ModelSource,
  protocol: string | undefined,
  job: Job,
): Promise<Model> {
  return openModel(await source.obtain(job), source.name, protocol, job, await source.base?.obtain(job));
}
