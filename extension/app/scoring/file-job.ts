import { existsSync, rmSync } from 'node:fs';
import { UserError } from '../../domain/errors';
import type { Job } from '../../domain/job';
import type { RolloutId } from '../../domain/rollout';
import type { RolloutScores, ScoreSet } from '../../domain/score-set';
import { scoreLine } from '../../formats/score-lines';
import { appendLines } from '../../platform/append-log';
import { lockFile } from '../../platform/file-lock';
import { checkOutput, writeOutput } from '../../platform/output';
import type { Dataset } from '../dataset';
import {
  addResult,
  readScoreLines,
  rowResults,
  scoreFileChunks,
  type RowResults,
  type ScoreFormat,
  type SetResults,
} from './score-files';
import type { ScoreSink } from './tally';

export interface FileTarget {
  /** Without a file, the scores go to `print`. */
  out?: string;
  format: ScoreFormat;
  force: boolean;
  print: (text: string) => void;
}

export interface FileJob {
  openSink: (set: ScoreSet) => Promise<ScoreSink>;
  finish: () => Promise<void>;
  /** Releases the output, finished or not. */
  close: () => void;
}

/** Running a finished shard again is no error, and scores only its failures and changed images. Any other file is left alone. */
async function earlierOutput({ out, format, force }: FileTarget, job: Job): Promise<Map<string, SetResults>> {
  const sets = new Map<string, SetResults>();
  if (!out || force || !existsSync(out)) return sets;
  const readable =
    format === 'jsonl' &&
    (await readScoreLines({ path: out, linesPath: out }, sets, job).then(
      () => true,
      () => false,
    ));
  job.signal.throwIfAborted();
  if (!readable) checkOutput(out, { inputs: [], force });
  return sets;
}

/**
 * A job that uses no database, so that a cluster's shards share nothing. Results are appended to a journal beside the
 * output, from which the same command resumes, and the output appears only when it is whole.
 */
export async function startFileJob(
  dataset: Dataset,
  rows: Uint32Array,
  target: FileTarget,
  job: Job,
): Promise<FileJob> {
  const { out, format } = target;
  const { inputs, corpus } = dataset;
  const { ids } = await dataset.content(job);
  const journal = out && `${out}.unfinished`;
  for (const path of out && journal ? [out, journal] : []) checkOutput(path, { inputs, force: true });
  const lock = out ? lockFile(out) : undefined;
  const close = (): void => lock?.release();
  const sets = await earlierOutput(target, job).catch((error: unknown) => {
    close();
    throw error;
  });
  let kept: SetResults;
  let current: RowResults;

  return {
    close,
    async openSink(set) {
      const wanted = new Set(sets.size > 0 ? Array.from(rows, (row) => ids.at(row)) : []);
      if (
        [...sets.values()].some(
          (old) => old.set.key !== set.key || [...old.results.keys()].some((id) => !wanted.has(id)),
        )
      ) {
        throw new UserError(
          `${out} holds scores of another model or of other rollouts. Choose another name, or pass --force to replace it.`,
        );
      }
      // A kill may have cut the journal's last line.
      if (journal && existsSync(journal))
        await readScoreLines({ path: journal, linesPath: journal }, sets, job, { lenient: true });
      kept = { set, results: sets.get(set.key)?.results ?? new Map<RolloutId, RolloutScores[]>() };
      current = await rowResults(dataset, kept, rows, job);
      return {
        storedSet: () => set,
        isScored: (row) => current.resultOf(row)?.scores !== undefined,
        isStale: current.isStale,
        hasDigest: (row) => current.resultOf(row)?.imageDigest !== undefined,
        save(results) {
          for (const result of results) addResult(kept, result);
          if (journal) appendLines(journal, results.map((result) => scoreLine(set, result)).join(''));
        },
      };
    },
    async finish() {
      const chunks = scoreFileChunks(corpus, rows, kept.set, current, format);
      if (out) await writeOutput(out, chunks, { inputs, force: true, lock });
      else for (const chunk of chunks) target.print(chunk);
      if (journal) rmSync(journal, { force: true });
    },
  };
}
