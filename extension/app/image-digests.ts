import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Corpus, CorpusFile } from '../corpus/corpus';
import { questionKey } from '../corpus/identity';
import { DigestCache, digestOfImages, stampOf, type KnownImages } from '../corpus/images/digest-cache';
import type { ImageFinder } from '../corpus/images/image-finder';
import type { ImageFile } from '../corpus/images/places';
import type { KeyColumn } from '../corpus/key-column';
import type { Job } from '../domain/job';
import { groupBy } from '../domain/lists';
import type { Rollout } from '../domain/rollout';
import { limits } from '../formats/limits';

type ImagePaths = Pick<Rollout, 'images' | 'alternativeImages'>;

/** Hides a network disk's latency. */
const parallelReads = 8;
const questionsBetweenPauses = 500;

/** Looking at every image again takes at most this share of an open editor's time. */
const recheckShare = 1 / 50;
const minRecheckMilliseconds = 2000;

/** Which bytes each row's images have now. An image is read only if its path, size or time is new. */
export class ImageDigests {
  /** Grows whenever a row's digest turns out to be another than before. */
  changes = 0;
  /** Null for a row that has no images, or one that cannot be had. */
  private readonly byRow: (string | null | undefined)[];
  private readonly caches = new Map<CorpusFile, DigestCache>();
  private recheckDue = 0;

  constructor(
    private readonly corpus: Corpus,
    private readonly finder: ImageFinder,
    private readonly questions: () => KeyColumn | undefined,
  ) {
    this.byRow = new Array<undefined>(corpus.rowCount);
  }

  /** As last seen. Undefined where the row has not been looked at, has no images, or one cannot be had. */
  of(row: number): string | undefined {
    return this.byRow[row] ?? undefined;
  }

  /** Looks at the images of those rows that have not been looked at. */
  async learn(rows: number[], job: Job): Promise<void> {
    const started = Date.now();
    await this.check(
      rows.filter((row) => this.byRow[row] === undefined),
      job,
    );
    this.recheckDue =
      (this.recheckDue || started + minRecheckMilliseconds) + (Date.now() - started) / recheckShare;
  }

  /** Looks again at those rows that have been looked at. */
  recheck(rows: Uint32Array, job: Job): Promise<void> {
    return this.check(Array.from(rows.filter((row) => this.byRow[row] !== undefined)), job);
  }

  async recheckIfDue(job: Job): Promise<void> {
    const started = Date.now();
    if (this.recheckDue === 0 || started < this.recheckDue) return;
    await this.recheck(this.corpus.allRows(), job);
    this.recheckDue = Date.now() + minRecheckMilliseconds + (Date.now() - started) / recheckShare;
  }

  async check(rows: number[], job: Job): Promise<void> {
    const { corpus } = this;
    const groups = groupBy(rows, (row) => `${this.questionOf(row)} ${corpus.fileOf(row).firstRow}`);
    const waiting = groups.values();
    let done = 0;
    const lane = async (): Promise<void> => {
      for (const siblings of waiting) {
        job.signal.throwIfAborted();
        this.take(siblings, await this.digestNow(siblings[0]));
        if (++done % questionsBetweenPauses > 0) continue;
        job.report({ stage: 'Checking the images', done, total: groups.size });
        await nextTurn();
      }
    };
    await Promise.all(Array.from({ length: parallelReads }, lane));
  }

  /** For whoever has just read the images of these rows of one question. Gives their digest. */
  record(rows: number[], paths: ImagePaths, files: ImageFile[], bytes: Uint8Array[]): string | undefined {
    return this.take(rows, this.remember(rows[0], paths, files, bytes));
  }

  /** Keeps what was read for later runs. */
  async save(): Promise<void> {
    for (const cache of this.caches.values()) await cache.save();
  }

  private take(rows: number[], digest: string | undefined): string | undefined {
    for (const row of rows) {
      if (this.byRow[row] !== undefined && this.of(row) !== digest) this.changes++;
      this.byRow[row] = digest ?? null;
    }
    return digest;
  }

  private async digestNow(row: number): Promise<string | undefined> {
    const known = this.cacheOf(row).get(this.questionOf(row));
    const knownFiles = known && (await this.find(row, known));
    if (knownFiles && stampOf(knownFiles) === known.stamp) return known.digest;

    const rollout = this.corpus.read(row);
    const files = await this.find(row, rollout);
    if (!files || files.some(({ size }) => size > limits.imageBytes)) return undefined;
    // Some of the system's own files claim to be empty and never end.
    const reading = files.map(async (file) => (file.size === 0 ? new Uint8Array() : file.read()));
    const bytes = await Promise.all(reading).catch(() => undefined);
    return bytes && this.remember(row, rollout, files, bytes);
  }

  private async find(row: number, paths: ImagePaths): Promise<ImageFile[] | undefined> {
    const files: ImageFile[] = [];
    for (const index of paths.images.keys()) {
      const found = await this.finder.find(paths, index, this.corpus.fileOf(row));
      if (!('file' in found)) return undefined;
      files.push(found.file);
    }
    return files;
  }

  private remember(
    row: number,
    { images, alternativeImages }: ImagePaths,
    files: ImageFile[],
    bytes: Uint8Array[],
  ): string | undefined {
    const digest = bytes.length > 0 ? digestOfImages(bytes) : undefined;
    const known: KnownImages = { images, alternativeImages, stamp: stampOf(files), digest };
    this.cacheOf(row).set(this.questionOf(row), known);
    return digest;
  }

  private questionOf(row: number): string {
    return this.questions()?.at(row) ?? questionKey(this.corpus.read(row));
  }

  private cacheOf(row: number): DigestCache {
    const file = this.corpus.fileOf(row);
    const cache = this.caches.get(file) ?? new DigestCache(file);
    this.caches.set(file, cache);
    return cache;
  }
}
