import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import { portablePath, wordingKey } from '../../corpus/identity';
import type { ImageFile } from '../../corpus/images/places';
import type { Job } from '../../domain/job';
import type { Rollout } from '../../domain/rollout';
import type { Project } from '../../store/project';
import type { Dataset } from '../dataset';
import { ImageHashes } from './image-hashes';
import { questionIndex, readRows, type QuestionIndex } from './reading';
import { layout, readStored, setFolders } from './set-folder';

/** A question to look for. An image that could not be found has only its path. */
export interface KnownQuestion {
  question: string;
  images: { path: string; size?: number; sha256?: string }[];
}

export interface Leaks {
  /** Ascending: the rows with the wording and the images of one of the questions. */
  rows: Uint32Array;
  /** How many other rows have the wording, but could not be compared because an image is missing. */
  unchecked: number;
}

interface Candidate {
  rows: number[];
  /** Absent where any of its images is missing. */
  files?: ImageFile[];
}

/** A data set's questions with one wording. Boilerplate gives thousands, which only their pictures tell apart. */
interface Namesakes {
  all: Candidate[];
  /** Files of different sizes differ, so most images never need hashing. */
  bySizes: Map<string, Candidate[]>;
  byPaths: Map<string, Candidate[]>;
  /** Whether they were compared with a question whose own image is missing. */
  doubted: boolean;
}

const unordered = (parts: unknown[]): string => JSON.stringify(parts.map(String).sort());

function addTo(map: Map<string, Candidate[]>, key: string, candidate: Candidate): void {
  if (!map.get(key)?.push(candidate)) map.set(key, [candidate]);
}

async function filesOf(dataset: Dataset, row: number, rollout: Rollout): Promise<(ImageFile | undefined)[]> {
  const file = dataset.corpus.fileOf(row);
  const found = await Promise.all(rollout.images.map((_, at) => dataset.images.find(rollout, at, file)));
  return found.map((lookup) => ('file' in lookup ? lookup.file : undefined));
}

/**
 * Two questions are the same when their wording and their images' bytes are. Where an image is missing on
 * either side, the paths stand in for the bytes.
 */
export class LeakFinder {
  private readonly hashes: ImageHashes;
  private readonly namesakes = new Map<string, Namesakes>();
  private readonly found = new Set<Candidate>();

  constructor(
    readonly dataset: Dataset,
    private readonly job: Job,
  ) {
    this.hashes = new ImageHashes(dataset.paths);
  }

  async rowsLike({ question, images }: KnownQuestion): Promise<number[]> {
    const namesakes = await this.namesakesOf(wordingKey(question));
    const hashed = images.every((image) => image.sha256);
    const byPath = namesakes.byPaths.get(unordered(images.map((image) => portablePath(image.path)))) ?? [];
    const same = byPath.filter((candidate) => !hashed || !candidate.files);
    namesakes.doubted ||= !hashed;
    const wanted = unordered(images.map((image) => image.sha256));
    const sameSize = (hashed && namesakes.bySizes.get(unordered(images.map((image) => image.size)))) || [];
    for (const [done, candidate] of sameSize.entries()) {
      this.job.signal.throwIfAborted();
      if (sameSize.length > 100) this.job.report({ stage: 'Hashing images', done, total: sameSize.length });
      const theirs = await Promise.all((candidate.files ?? []).map((file) => this.hashes.of(file)));
      if (unordered(theirs) === wanted) same.push(candidate);
    }
    for (const candidate of same) this.found.add(candidate);
    return same.flatMap((candidate) => candidate.rows);
  }

  /** Everything found so far. */
  async finish(): Promise<Leaks> {
    await this.hashes.save();
    const unchecked = [...this.namesakes.values()]
      .flatMap(({ all, doubted }) => all.filter((each) => (doubted || !each.files) && !this.found.has(each)))
      .reduce((sum, candidate) => sum + candidate.rows.length, 0);
    return { rows: Uint32Array.from([...this.found].flatMap(({ rows }) => rows)).sort(), unchecked };
  }

  private async namesakesOf(wording: string): Promise<Namesakes> {
    let namesakes = this.namesakes.get(wording);
    if (namesakes) return namesakes;
    namesakes = { all: [], bySizes: new Map(), byPaths: new Map(), doubted: false };
    const { dataset, job } = this;
    const content = await questionIndex(dataset, job);
    const firsts = firstOfEachQuestion(content, Uint32Array.from(content.wordings.rowsOf(wording)));
    for await (const [row, rollout] of readRows(dataset.corpus, firsts, 'Comparing images', job)) {
      const files = await filesOf(dataset, row, rollout);
      const candidate: Candidate = { rows: content.questions.rowsOf(content.questions.at(row)) };
      if (files.every((file) => !!file)) {
        candidate.files = files;
        addTo(namesakes.bySizes, unordered(files.map((file) => file.size)), candidate);
      }
      addTo(namesakes.byPaths, unordered(rollout.images.map(portablePath)), candidate);
      namesakes.all.push(candidate);
    }
    this.namesakes.set(wording, namesakes);
    return namesakes;
  }
}

function firstOfEachQuestion({ questions }: QuestionIndex, rows: Uint32Array): Uint32Array {
  return rows.filter((row) => questions.firstLike(row) === row);
}

export async function findLeaks(dataset: Dataset, questions: KnownQuestion[], job: Job): Promise<Leaks> {
  const finder = new LeakFinder(dataset, job);
  for (const [done, question] of questions.entries()) {
    await finder.rowsLike(question);
    job.report({ stage: 'Looking for leaks', done, total: questions.length });
  }
  return finder.finish();
}

/** The questions of any data set, such as a benchmark's file. */
export async function questionsOf(dataset: Dataset, job: Job): Promise<KnownQuestion[]> {
  const hashes = new ImageHashes(dataset.paths);
  const firsts = firstOfEachQuestion(await questionIndex(dataset, job), dataset.corpus.allRows());
  const questions: KnownQuestion[] = [];
  for await (const [row, rollout] of readRows(dataset.corpus, firsts, 'Hashing images', job)) {
    const images = (await filesOf(dataset, row, rollout)).map(async (file, at) => ({
      path: rollout.images[at],
      size: file?.size,
      sha256: file && (await hashes.of(file)),
    }));
    questions.push({ question: rollout.question, images: await Promise.all(images) });
  }
  await hashes.save();
  return questions;
}

/** The questions of each eval set that was planned in this project. They never change after that. */
export function evalSetQuestions(project: Project): { name: string; questions: KnownQuestion[] }[] {
  return setFolders(project)
    .filter((folder) => existsSync(join(folder, layout.questions)))
    .map((folder) => ({
      name: basename(folder),
      questions: (readStored(join(folder, layout.questions)) as { questions: KnownQuestion[] }).questions,
    }));
}
