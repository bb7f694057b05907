import { setImmediate as nextTurn } from 'node:timers/promises';
import { portablePath } from '../../corpus/identity';
import type { ImageFile } from '../../corpus/images/places';
import { wordingsOf } from '../../corpus/wordings';
import { samePictures, type Thumbnail } from '../../domain/evalset/thumbnail';
import type { Job } from '../../domain/job';
import type { Dataset } from '../dataset';
import { ImageFacts } from './images/image-facts';
import { imageFilesOf, type KnownQuestion } from './known-questions';
import { questionGroups, questionIndex, readRows } from './reading';

export interface Leaks {
  /** Ascending: the rows with the wording and the images of one of the questions. */
  rows: Uint32Array;
  /** How many other rows have the wording, but could not be compared because an image is missing. */
  unchecked: number;
}

/** A question in one file of the data set, whose wording overlaps one that is looked for. */
interface Candidate {
  /** All its rows in that file, whichever prompt each was sent with. */
  rows: number[];
  paths: string;
  /** Both are absent where any of its images is missing. */
  files?: ImageFile[];
  sizes?: string;
  thumbnails?: Thumbnail[] | null;
  /** Whether it was compared with a question whose own image is missing. */
  doubted?: boolean;
  leaked?: boolean;
}

const decodedAtOnce = 32;

const unordered = (parts: unknown[]): string => JSON.stringify(parts.map(String).sort());

/**
 * Two questions are the same when the wording of one is contained in the other's, and their images have the same
 * bytes or look alike. Where an image is missing on either side, the paths decide.
 */
export class LeakFinder {
  private readonly facts: ImageFacts;
  /** By wording. Boilerplate gives thousands, which only their pictures tell apart. */
  private readonly found = new Map<string, Candidate[]>();
  /** By first row. */
  private readonly candidates = new Map<number, Candidate>();

  constructor(
    readonly dataset: Dataset,
    private readonly job: Job,
  ) {
    this.facts = new ImageFacts(dataset.paths);
  }

  async rowsLike(known: KnownQuestion): Promise<number[]> {
    const { images } = known;
    const hashed = images.every((image) => image.sha256);
    const paths = unordered(images.map((image) => portablePath(image.path)));
    const sizes = unordered(images.map((image) => image.size));
    const hashes = unordered(images.map((image) => image.sha256));
    const [same, others]: Candidate[][] = [[], []];
    for (const candidate of await this.candidatesFor(wordingsOf(known))) {
      candidate.doubted ||= !hashed;
      if (!hashed || !candidate.files) {
        if (candidate.paths === paths) same.push(candidate);
      } else if (candidate.sizes === sizes && (await this.hashesOf(candidate.files)) === hashes)
        same.push(candidate);
      else if (candidate.files.length === images.length) others.push(candidate);
    }
    const files = images.map((image) => image.file);
    const copies = others.length > 0 && files.every((file) => !!file) ? await this.copies(files, others) : [];
    return [...same, ...copies].flatMap((candidate) => {
      candidate.leaked = true;
      return candidate.rows;
    });
  }

  /** Everything found so far. */
  get leaks(): Leaks {
    const all = [...this.candidates.values()];
    const rowsOf = (some: Candidate[]): number[] => some.flatMap(({ rows }) => rows);
    return {
      rows: Uint32Array.from(rowsOf(all.filter(({ leaked }) => leaked))).sort(),
      unchecked: rowsOf(all.filter(({ leaked, doubted, files }) => !leaked && (doubted || !files))).length,
    };
  }

  close(): Promise<void> {
    return this.facts.close();
  }

  private async hashesOf(files: ImageFile[]): Promise<string> {
    this.job.signal.throwIfAborted();
    return unordered(await Promise.all(files.map((file) => this.facts.sha256(file))));
  }

  /** The candidates whose images are these, resized or saved again. */
  private async copies(files: ImageFile[], candidates: Candidate[]): Promise<Candidate[]> {
    const ours = await this.facts.thumbnails(files);
    if (!ours) return [];
    const unseen = candidates.filter(({ thumbnails }) => thumbnails === undefined);
    for (let done = 0; done < unseen.length; done += decodedAtOnce) {
      this.job.signal.throwIfAborted();
      if (done > 0) this.job.report({ stage: 'Comparing images', done, total: unseen.length });
      await Promise.all(
        unseen
          .slice(done, done + decodedAtOnce)
          .map(async (each) => (each.thumbnails = await this.facts.thumbnails(each.files ?? []))),
      );
    }
    await nextTurn(undefined, { signal: this.job.signal });
    return candidates.filter(({ thumbnails }) => thumbnails && samePictures(ours, thumbnails));
  }

  private async candidatesFor(wordings: Buffer[]): Promise<Candidate[]> {
    const key = wordings.map((wording) => `${wording.toString()}\n`).join('');
    const known = this.found.get(key);
    if (known) return known;
    const { dataset, job } = this;
    const { corpus } = dataset;
    const index = await questionIndex(dataset, job);
    const { questions } = index;
    const groups = questionGroups(corpus, index, index.rowsOverlapping(wordings)).map(([row]) =>
      questions.rowsOf(questions.at(row)).filter((other) => corpus.fileOf(other) === corpus.fileOf(row)),
    );
    const unread = new Map(
      groups.filter(([row]) => !this.candidates.has(row)).map((rows) => [rows[0], rows]),
    );
    const firsts = Uint32Array.from(unread.keys()).sort();
    for await (const [row, rollout] of readRows(corpus, firsts, 'Finding images', job)) {
      const files = await imageFilesOf(dataset, row, rollout);
      this.candidates.set(row, {
        rows: unread.get(row) ?? [],
        paths: unordered(rollout.images.map(portablePath)),
        ...(files.every((file) => !!file) && { files, sizes: unordered(files.map((file) => file.size)) }),
      });
    }
    const candidates = groups.flatMap(([row]) => this.candidates.get(row) ?? []);
    this.found.set(key, candidates);
    return candidates;
  }
}

export async function findLeaks(dataset: Dataset, questions: KnownQuestion[], job: Job): Promise<Leaks> {
  const finder = new LeakFinder(dataset, job);
  try {
    for (const [done, question] of questions.entries()) {
      await finder.rowsLike(question);
      job.report({ stage: 'Looking for leaks', done, total: questions.length });
    }
    return finder.leaks;
  } finally {
    await finder.close();
  }
}
