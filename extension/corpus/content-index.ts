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
  kind: string;
  stage: string;
  run: (batches: Iterable<RowBatch>) => AsyncIterable<[Result, RowBatch]>;
  join: (parts: Result[]) => Result;
}

async function resultsByFile<Result>(corpus: Corpus, pass: Pass<Result>, job: Job): Promise<Result[]> {
  const keyOf = ({ linesPath, signature, rowCount }: CorpusFile): CacheKey => ({
    kind: pass.kind,
    path: linesPath,
    signature: `${signature}:${rowCount}`,
  });
  const results = new Map(corpus.files.map((file) => [file, readCached<Result>(keyOf(file))]));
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

export async function indexContent(corpus: Corpus, job: Job): Promise<ContentIndex> {
  const run: Pass<ContentKeys>['run'] = (batches) => corpusWorkers.map('describeRows', batches, job.signal);
  const parts = await resultsByFile(
    corpus,
    { kind: 'content', stage: 'Identifying rollouts', run, join: joinKeys },
    job,
  );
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
  return join(await resultsByFile(corpus, { kind: 'words', stage: 'Counting words', run, join }, job));
}
