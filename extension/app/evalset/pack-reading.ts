import { hash } from 'node:crypto';
import { statSync } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import yauzl from 'yauzl';
import { z } from 'zod';
import { rolloutId } from '../../corpus/identity';
import { messageOf, UserError } from '../../domain/errors';
import { sumOf } from '../../domain/lists';
import { maxSetSize } from '../../domain/evalset/options';
import { briefSchema, type Brief } from '../../domain/evalset/plan';
import type { LabelEvent } from '../../domain/marks';
import type { Rollout } from '../../domain/rollout';
import { parseStored } from '../../domain/stored-format';
import { formatBytes, formatCount } from '../../domain/wording';
import { parseLabelEvent } from '../../formats/label-events';
import { limits } from '../../formats/limits';
import { packEnding } from '../../manifest/evalset';
import { digestOf, frozenImagePattern, readFrozen } from './frozen-file';
import { checkReturn } from './returns';
import { formatOf, imageStem, layout, packEntries } from './set-folder';

const packLimits = {
  entries: 4 * maxSetSize,
  briefBytes: 10_000_000,
  textBytes: 200_000_000,
  /** How much more than its own size a pack may unpack to. Images hardly compress, so this is its text. */
  growthBytes: 400_000_000,
};

const headSchema = briefSchema.extend({ digest: z.string().optional() });

export interface Pack {
  brief: Brief;
  rollouts: Rollout[];
  votes: LabelEvent[];
  images: string[];
  readImage: (name: string) => Promise<Buffer>;
}

/** Refuses by the directory alone, before anything is inflated. yauzl then holds each entry to its stated size. */
async function listEntries(zip: yauzl.ZipFile, packBytes: number): Promise<Map<string, yauzl.Entry>> {
  if (zip.entryCount > packLimits.entries)
    throw new Error(`it has more than the limit of ${formatCount(packLimits.entries)} entries`);
  const entries = new Map<string, yauzl.Entry>();
  let total = 0;
  for await (const entry of zip.eachEntry()) {
    const { fileName, uncompressedSize: size } = entry;
    // A pack that was unzipped and zipped again has gained folders, and the system's own files.
    if (/\/$|(^|\/)(__MACOSX\/.*|\.DS_Store|Thumbs\.db|desktop\.ini)$/.test(fileName)) continue;
    if (fileName.toLowerCase().endsWith(`.${packEnding}`))
      throw new Error(`it is a zip with the pack ${fileName} inside. Unzip it, and open that`);
    const parts = fileName.split('/');
    const name = parts.slice(parts.at(-2) === layout.images ? -2 : -1).join('/');
    if (entries.has(name)) throw new Error(`it holds ${name} twice`);
    const isImage = frozenImagePattern.test(name);
    if (!isImage && !Object.values(packEntries).includes(name))
      throw new Error(`it holds ${fileName}, which is no part of a pack`);
    const textLimit = name === packEntries.brief ? packLimits.briefBytes : packLimits.textBytes;
    const limit = isImage ? limits.imageBytes : textLimit;
    if (size > limit) throw new Error(`its ${name} is larger than the limit of ${formatBytes(limit)}`);
    if ((total += size) > packBytes + packLimits.growthBytes)
      throw new Error(
        `it would unpack to over ${formatBytes(packLimits.growthBytes)} more than its own size`,
      );
    entries.set(name, entry);
  }
  return entries;
}

async function readPack(zip: yauzl.ZipFile, packBytes: number): Promise<Pack> {
  const entries = await listEntries(zip, packBytes);
  const entryOf = (name: string): yauzl.Entry => {
    const entry = entries.get(name);
    if (!entry) throw new Error(`it lacks ${name}`);
    return entry;
  };
  const read = async (name: string): Promise<Buffer> =>
    buffer(await zip.openReadStreamPromise(entryOf(name)));
  const head = (await read(packEntries.brief)).toString();
  const { digest, ...brief } = parseStored(head, formatOf(headSchema), packEntries.brief);
  const rollouts = readFrozen(await read(packEntries.rollouts), packEntries.rollouts);
  if (rollouts.length === 0 || rollouts.length !== sumOf(brief.splits, (split) => split.rollouts))
    throw new Error('its splits do not match its rollouts');
  if (digest && digest !== digestOf(rollouts))
    throw new Error('its rollouts were changed after it was written. Ask the lead for it again');
  const voteLines = (await read(packEntries.votes)).toString().matchAll(/[^\n]+/g);
  const votes = Array.from(voteLines, ([line]) => parseLabelEvent(Buffer.from(line)));
  const steps = new Map(rollouts.map((rollout) => [rolloutId(rollout), rollout.steps.length]));
  checkReturn(votes, packEntries.votes, brief.set, new Map([[brief.annotator, steps]]));
  const images = [...new Set(rollouts.flatMap((rollout) => rollout.images))];
  images.forEach(entryOf);
  const readImage = async (name: string): Promise<Buffer> => {
    const bytes = await read(name);
    if (!name.includes(imageStem(hash('sha256', bytes)))) throw new Error(`its ${name} is damaged`);
    return bytes;
  };
  return { brief, rollouts, votes, images, readImage };
}

/** A pack is untrusted: only the names that a pack has are read, and nothing in it chooses a path freely. */
export async function withPack<Result>(path: string, use: (pack: Pack) => Promise<Result>): Promise<Result> {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isFile())
    throw new UserError(`${path} ${stats ? 'is not an ordinary file' : 'does not exist'}.`);
  const refuse = (error: unknown): never => {
    const cause = messageOf(error).replace(/\.$/, '');
    throw new UserError(`${path} cannot be opened as a pack: ${cause}.`);
  };
  const zip = await yauzl
    .openPromise(path, { autoClose: false })
    .catch(() => refuse('it is cut short, or is another kind of file. Ask the lead for it again'));
  try {
    const pack = await readPack(zip, stats.size).catch(refuse);
    return await use({ ...pack, readImage: (name) => pack.readImage(name).catch(refuse) });
  } finally {
    zip.close();
  }
}
