import type { Job } from '../domain/job';
import { joinArrays } from './columns';
import type { ContentKeys } from './content-keys';
import type { Corpus, CorpusFile } from './corpus';
import { readCached, writeCached, type CacheKey } from './disk-cache';
import { KeyColumn } from './key-column';
import type { RowBatch } from './row-batch';
import { corpusWorkers } from './workers';

/** The second, slower index: it ties rows to labels and scores, and to each other. See identity.ts for the keys. */
export interface ContentIndex {
  ids: KeyColumn;
  questions: KeyColumn;
  wordings: KeyColumn;
  /** For each file, its images as `ContentKeys` lists them, some more than once. */
  images: string[];
  /** Every image path that rows name, one on each line, some more than once. */
  readonly imagePaths: string;
}

/** A reading of every row, whose results are cached file by file. */
interface Pass<Result> {
  /** Its own kind of cache entry, then others that will do. */
  kinds: string[];
  stage: string;
  run: (batches: Iterable<RowBatch>) => AsyncIterable<[Result, RowBatch]>;
  join: (parts: Result[]) => Result;
}

async function resultsByFile<Result>(corpus: Corpus, pass: Pass<Result>, job: Job): Promise<Result[]> {
  const keyOf = ({ linesPath, signature, rowCount }: CorpusFile, kind = pass.kinds[0]): CacheKey => ({
    kind,
    path: linesPath,
    signature: `${signature}:${rowCount}`,
  });
  const cached = (file: CorpusFile): Result | undefined =>
    pass.kinds.reduce<Result | undefined>((found, kind) => found ?? readCached(keyOf(file, kind)), undefined);
  const results = new Map(corpus.files.map((file) => [file, cached(file)]));
  const missing = corpus.files.filter((file) => !results.get(file));
  function* batches(): Generator<RowBatch> {
    for (const { firstRow, rowCount } of missing)
      yield* corpus.batches(new Uint32Array(rowCount).map((_, at) => firstRow + at));
  }
  const saved: Promise<void>[] = [];
  const parts: Result[] = [];
  for await (const [part, { rows }] of pass.run(batches())) {
    const file = corpus.fileOf(rows[0]);
    const done = rows[rows.length - 1] + 1;
    parts.push(part);
    if (done === file.firstRow + file.rowCount) {
      results.set(file, pass.join(parts.splice(0)));
      saved.push(writeCached(keyOf(file), results.get(file)));
    }
    job.report({ stage: pass.stage, done, total: corpus.rowCount });
  }
  await Promise.all(saved);
  return [...results.values()].map((result) => result ?? pass.join([]));
}

function joinKeys(parts: ContentKeys[]): ContentKeys {
  const bytes = (name: 'ids' | 'questions' | 'wordings'): Uint8Array =>
    joinArrays(
      Uint8Array,
      parts.map((part) => part[name]),
    );
  return {
    ids: bytes('ids'),
    questions: bytes('questions'),
    wordings: bytes('wordings'),
    images: parts.map((part) => part.images).join('\n'),
  };
}

export function indexContent(corpus: Corpus, job: Job): Promise<ContentIndex> {
  const run: Pass<ContentKeys>['run'] = (batches) => corpusWorkers.map('describeRows', batches, job.signal);
  return indexKeys(corpus, { kinds: ['content'], stage: 'Identifying rollouts', run }, job);
}

/** Quicker than `indexContent` where that has not been cached. */
export function indexQuestions(corpus: Corpus, job: Job): Promise<Omit<ContentIndex, 'ids'>> {
  const run: Pass<ContentKeys>['run'] = (batches) =>
    corpusWorkers.map('describeQuestions', batches, job.signal);
  return indexKeys(corpus, { kinds: ['questions', 'content'], stage: 'Grouping questions', run }, job);
}

async function indexKeys(
  corpus: Corpus,
  pass: Omit<Pass<ContentKeys>, 'join'>,
  job: Job,
): Promise<ContentIndex> {
  const parts = await resultsByFile(corpus, { ...pass, join: joinKeys }, job);
  const { ids, questions, wordings } = joinKeys(parts);
  const images = parts.map((part) => part.images);
  let imagePaths: string | undefined;
  return {
    ids: new KeyColumn(ids),
    questions: new KeyColumn(questions),
    wordings: new KeyColumn(wordings),
    images,
    get imagePaths() {
      return (imagePaths ??= images.join('\n').replace(/\t.*/g, ''));
    },
  };
}

/** The words in each row's steps. */
export async function indexWords(corpus: Corpus, job: Job): Promise<Uint32Array> {
  const run: Pass<Uint32Array>['run'] = (batches) => corpusWorkers.map('countRowWords', batches, job.signal);
  const join = (parts: Uint32Array[]): Uint32Array => joinArrays(Uint32Array, parts);
  return join(await resultsByFile(corpus, { kinds: ['words'], stage: 'Counting words', run, join }, job));
}
