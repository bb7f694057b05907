import { UserError } from '../domain/errors';
import type { FieldMap } from '../domain/field-map';
import type { Job } from '../domain/job';
import { ColumnStore } from './columns';
import { Corpus, type IndexedFile } from './corpus';
import { readCached, writeCached, type CacheKey } from './disk-cache';
import { changedFileError, fileState } from './file-state';
import { tailChecksum } from './file-tail';
import type { ByteRange } from './lines';
import { SegmentBuilder, type CountedFacts } from './segment';
import { findSourceFiles, placeIn } from './source-files';
import { corpusWorkers } from './workers';

const rangeBytes = 16 * 2 ** 20;
/** The first range is short, so that the first rollout shows at once. */
const firstRangeBytes = 2 ** 19;
/** A dense first file must not reserve room for a whole corpus like it. */
const maxGrowth = 128;

type FileToIndex = IndexedFile['file'];

function cacheKey({ linesPath, signature }: FileToIndex): CacheKey {
  return { kind: 'index', path: linesPath, signature };
}

export function* rangesOf(files: FileToIndex[]): Generator<ByteRange> {
  let length = firstRangeBytes;
  for (const { linesPath: path, size } of files) {
    for (let start = 0; start < size; start += length, length = rangeBytes)
      yield { path, start, end: Math.min(start + length, size), size };
  }
}

/** `onPartial` is offered the rows so far, which keep their numbers in the finished corpus. */
export async function indexCorpus(
  paths: readonly string[],
  job: Job,
  onPartial?: (soFar: () => Corpus) => void,
  fieldMaps: readonly FieldMap[] = [],
): Promise<Corpus> {
  const files = (await findSourceFiles(paths, job, fieldMaps)).map((source): FileToIndex => {
    const state = fileState(source.linesPath);
    if (!state) throw changedFileError(source.path);
    return { ...source, ...state, tail: tailChecksum(source.linesPath, state.size) };
  });
  const total = files.reduce((sum, file) => sum + file.size, 0);
  const store = new ColumnStore();
  const indexed: IndexedFile[] = [];
  const saved: Promise<void>[] = [];
  let done = 0;
  /** The rest of the files are taken to be about as dense in rows as those so far. */
  const growth = (read: number): number => Math.min(maxGrowth, 1.5 * (total / read));

  async function scan(unknown: FileToIndex[]): Promise<void> {
    let builder = new SegmentBuilder(undefined, store);
    let at = 0;
    for await (const [segment, range] of corpusWorkers.map('scanRange', rangesOf(unknown), job.signal)) {
      done += range.end - range.start;
      builder.addSegment(segment, growth(done));
      const current = { file: unknown[at], facts: builder.facts() };
      job.report({ stage: 'Indexing', done, total });
      if (done < total) onPartial?.(() => new Corpus(store.view(), [...indexed, current]));
      if (range.end < range.size) continue;
      indexed.push(current);
      saved.push(
        writeCached(cacheKey(unknown[at++]), current.facts, Object.values(builder.finish().columns)),
      );
      builder = new SegmentBuilder(undefined, store);
    }
  }

  function load(file: FileToIndex, facts: CountedFacts): boolean {
    const room = store.room(facts.rowCount, facts.stepCount, growth(done + file.size));
    if (file.size > 0 && !readCached(cacheKey(file), Object.values(room))) return false;
    store.added(facts.rowCount, facts.stepCount);
    indexed.push({ file, facts });
    done += file.size;
    return true;
  }

  // Neighbours that have no index are scanned together, so that the workers never wait at a file's end.
  const unknown: FileToIndex[] = [];
  for (const file of files) {
    const facts = file.size === 0 ? new SegmentBuilder().facts() : readCached<CountedFacts>(cacheKey(file));
    if (facts) await scan(unknown.splice(0));
    if (!facts || !load(file, facts)) unknown.push(file);
  }
  await scan(unknown);
  const corpus = new Corpus(store.view(), indexed);
  await Promise.all(saved);
  return corpus;
}

/** Says why nothing could be read. */
export function checkNotEmpty(corpus: Corpus): void {
  if (corpus.rowCount > 0) return;
  const file = corpus.files.find(({ badLineCount }) => badLineCount > 0);
  if (!file) throw new UserError(`${corpus.files[0].path} is empty.`);
  const [{ line, cause, code }] = file.badLines;
  throw new UserError(`No rollout could be read. ${placeIn(file, line)} was skipped because ${cause}.`, code);
}
