import { existsSync, readFileSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, resolve } from 'node:path';
import type { Dataset } from '../dataset';

export interface TrainerMeta {
  text: string;
  /** Set where the images were not found under the root. */
  note?: string;
}

/** The InternVL trainer's list of data sets. It joins `root` and a row's image path, and does no other searching. */
export function trainerMeta(
  { corpus, options }: Dataset,
  {
    out,
    imageRoot,
    length,
    sampleRow,
  }: { out: string; imageRoot?: string; length: number; sampleRow: number },
): TrainerMeta {
  const image = corpus.read(sampleRow).images.at(0);
  const { path, ownImages } = corpus.fileOf(sampleRow);
  const folder = dirname(path);
  const release = basename(folder) === 'annotations' ? dirname(folder) : folder;
  const near = [...options.imageFolders, ownImages ?? folder, dirname(folder), dirname(release)];
  const found = near
    .flatMap((base) => [base, join(base, 'images')])
    .find((base) => image === undefined || existsSync(isAbsolute(image) ? image : join(base, image)));
  const root = imageRoot === undefined ? (found ?? release) : resolve(imageRoot);
  const entry = { root, annotation: out, data_augment: false, repeat_time: 1, length };
  return {
    text: `${JSON.stringify({ [basename(out, '.jsonl')]: entry }, null, 2)}\n`,
    note:
      imageRoot === undefined && found === undefined
        ? `Before training, set "root" in the meta file to the folder that holds ${image}.`
        : undefined,
  };
}

/** A meta file of the user's own, as one that lists several data sets, is not an export's to remove. */
export function isMetaOf(path: string, out: string): boolean {
  try {
    const entries = JSON.parse(readFileSync(path, 'utf8')) as Record<string, { annotation: string }>;
    const [entry, ...others] = Object.values(entries);
    return others.length === 0 && basename(entry.annotation) === basename(out);
  } catch {
    return false;
  }
}
