import { UserError } from '../domain/errors';
import type { Job } from '../domain/job';
import { Corpus } from './corpus';
import { readCached, writeCached, type CacheKey } from './disk-cache';
import { changedFileError, fileState, type FileState } from './file-state';
import type { ByteRange } from './lines';
import { joinSegments, type Segment } from './segment';
import { findSourceFiles, type SourceFile } from './source-files';
import { corpusWorkers } from './workers';

const rangeBytes = 16 * 2 ** 20;
/** The first range is short, so that the first rollout shows at once. */
const firstRangeBytes = 2 ** 19;

interface FileUnderWay {
  file: SourceFile & FileState;
  key: CacheKey;
  segments: Segment[];
  done: boolean;
}

function* rangesOf(files: FileUnderWay[]): Generator<ByteRange & { fileIndex: number }> {
  let length = firstRangeBytes;
  for (const [fileIndex, { file, done }] of files.entries()) {
    for (let start = 0; !done && start < file.size; start += length, length = rangeBytes) {
      yield {
        path: file.linesPath,
        start,
        end: Math.min(start + length, file.size),
        size: file.size,
        fileIndex,
      };
    }
  }
}

function corpusOf(files: FileUnderWay[]): Corpus {
  return new Corpus(files.map(({ file, segments }) => ({ file, segment: joinSegments(segments) })));
}

/** `onPartial` is offered the rows so far, which keep their numbers in the finished corpus. */
export async function indexCorpus(
  paths: readonly string[],
  job: Job,
  onPartial?: (soFar: () => Corpus) => void,
): Promise<Corpus> {
  const files = (await findSourceFiles(paths, job)).map((source): FileUnderWay => {
    const state = fileState(source.linesPath);
    if (!state) throw changedFileError(source.path);
    const key = { kind: 'index', path: source.linesPath, signature: state.signature };
    const cached = readCached<Segment>(key);
    return {
      file: { ...source, ...state },
      key,
      segments: cached ? [cached] : [],
      done: !!cached || state.size === 0,
    };
  });
  const total = files.reduce((sum, { file, done }) => sum + (done ? 0 : file.size), 0);
  const saved: Promise<void>[] = [];
  let done = 0;
  for await (const [segment, range] of corpusWorkers.map('scanRange', rangesOf(files), job.signal)) {
    const current = files[range.fileIndex];
    current.segments.push(segment);
    if (range.end === range.size) {
      current.segments = [joinSegments(current.segments)];
      saved.push(writeCached(current.key, current.segments[0]));
    }
    done += range.end - range.start;
    job.report({ stage: 'Indexing', done, total });
    if (done < total) onPartial?.(() => corpusOf(files.slice(0, range.fileIndex + 1)));
  }
  const corpus = corpusOf(files);
  await Promise.all(saved);
  return corpus;
}

/** Says why nothing could be read. */
export function checkNotEmpty(corpus: Corpus): void {
  if (corpus.rowCount > 0) return;
  const file = corpus.files.find(({ badLineCount }) => badLineCount > 0);
  if (!file) throw new UserError(`${corpus.files[0].path} is empty.`);
  const [{ line, cause }] = file.badLines;
  throw new UserError(
    `No rollout could be read. In ${file.path}, line ${line} was skipped because ${cause}.`,
  );
}
