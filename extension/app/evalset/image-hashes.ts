import { hash } from 'node:crypto';
import { readCached, writeCached, type CacheKey } from '../../corpus/disk-cache';
import type { ImageFile } from '../../corpus/images/places';

type Known = Map<string, [signature: string, sha256: string]>;

/** The SHA-256 of a data set's images. Each is read once, until its file changes. */
export class ImageHashes {
  private readonly key: CacheKey;
  private known?: Known;
  private grown = false;

  constructor(datasetPaths: readonly string[]) {
    this.key = { kind: 'image-hashes', path: datasetPaths.join('\n'), signature: '' };
  }

  async of(file: ImageFile): Promise<string> {
    this.known ??= readCached<Known>(this.key) ?? (new Map() as Known);
    const entry = this.known.get(file.location);
    if (entry?.[0] === file.signature) return entry[1];
    const sha256 = hash('sha256', await file.read());
    this.known.set(file.location, [file.signature, sha256]);
    this.grown = true;
    return sha256;
  }

  async save(): Promise<void> {
    if (this.grown) await writeCached(this.key, this.known);
    this.grown = false;
  }
}
