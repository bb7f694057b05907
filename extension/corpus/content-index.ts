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
  /** The words in each row's steps. */
  words: Uint32Array;
  /** Every image path that rows name, one on each line, some more than once. */
  imagePaths: string;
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
    words: joinArrays(
      Uint32Array,
      parts.map((part) => part.words),
    ),
    imagePaths: parts.map((part) => part.imagePaths).join('\n'),
  };
}

function cacheKey({ linesPath, signature, rowCount }: CorpusFile): CacheKey {
  return { kind: 'content', path: linesPath, signature: `${signature}:${rowCount}` };
}

export async function indexContent(corpus: Corpus, job: Job): Promise<ContentIndex> {
  const parts = new Map(
    corpus.files.map((file) => [file, [readCached<ContentKeys>(cacheKey(file)) ?? []].flat()]),
  );
  const missing = corpus.files.filter((file) => parts.get(file)?.length === 0);
  function* batches(): Generator<RowBatch> {
    for (const { firstRow, rowCount } of missing)
      yield* corpus.batches(new Uint32Array(rowCount).map((_, at) => firstRow + at));
  }
  for await (const [keys, { rows }] of corpusWorkers.map('describeRows', batches(), job.signal)) {
    const file = corpus.fileOf(rows[0]);
    const done = rows[rows.length - 1] + 1;
    const soFar = parts.get(file) ?? [];
    soFar.push(keys);
    if (done === file.firstRow + file.rowCount) await writeCached(cacheKey(file), joinKeys(soFar));
    job.report({ stage: 'Identifying rollouts', done, total: corpus.rowCount });
  }
  const { ids, questions, wordings, words, imagePaths } = joinKeys([...parts.values()].flat());
  return {
    ids: new KeyColumn(ids),
    questions: new KeyColumn(questions),
    wordings: new KeyColumn(wordings),
    words,
    imagePaths,
  };
}
