import { hash } from 'node:crypto';
import type { Rollout } from '../../domain/rollout';
import { readCached, writeCached, type CacheKey } from '../disk-cache';
import type { SourceFile } from '../source-file';
import { fileLabel } from '../source-files';
import type { ImageFile } from './places';

/** A question's images, as they were when they were last read. */
export interface KnownImages extends Pick<Rollout, 'images' | 'alternativeImages'> {
  /** Of `stampOf`. */
  stamp: string;
  digest?: string;
}

/** Differs when a path leads to another file, or a file has another size or time. */
export function stampOf(files: ImageFile[]): string {
  return files.map(({ location, signature }) => `${location} ${signature}`).join('\n');
}

/** Scores are stored under this. Changing how it is computed needs a migration. */
export function digestOfImages(images: Uint8Array[]): string {
  return hash('sha256', images.map((bytes) => hash('sha256', bytes)).join('')).slice(0, 32);
}

/** The image digests of one source's questions, kept between runs. With them, neither rows nor images are read. */
export class DigestCache {
  private readonly key: CacheKey;
  private stored?: Map<string, KnownImages>;
  private readonly unsaved = new Map<string, KnownImages>();

  constructor(source: SourceFile) {
    // A question's key is a hash of its image paths, so entries hold whatever happens to the source.
    this.key = { kind: 'image-digests', path: fileLabel(source), signature: '' };
  }

  get(question: string): KnownImages | undefined {
    return this.unsaved.get(question) ?? (this.stored ??= this.read()).get(question);
  }

  set(question: string, known: KnownImages): void {
    this.unsaved.set(question, known);
  }

  async save(): Promise<void> {
    if (this.unsaved.size === 0) return;
    // Read again, since the other shards of a job write here too.
    this.stored = this.read();
    for (const [question, known] of this.unsaved) this.stored.set(question, known);
    this.unsaved.clear();
    await writeCached(this.key, this.stored);
  }

  private read(): Map<string, KnownImages> {
    return readCached<Map<string, KnownImages>>(this.key) ?? new Map<string, KnownImages>();
  }
}
