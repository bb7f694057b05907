import { statSync } from 'node:fs';
import { basename } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Corpus } from '../../corpus/corpus';
import type { KeyColumn } from '../../corpus/key-column';
import { forEachLine, type LineVisitor } from '../../corpus/lines';
import { messageOf, UserError } from '../../domain/errors';
import type { Job } from '../../domain/job';
import type { RolloutId } from '../../domain/rollout';
import type { RolloutScores, ScoreSet } from '../../domain/score-set';
import { bisPredictionEntry } from '../../formats/bis-predictions';
import { parseScoreLine, scoreLine } from '../../formats/score-lines';
import { checkOutput, writeAtomically } from '../../platform/atomic-file';
import type { Dataset } from '../dataset';

export type ScoreFormat = 'jsonl' | 'bis-eval';

export interface SetResults {
  set: ScoreSet;
  results: Map<RolloutId, RolloutScores>;
}

/** An error never replaces a score, so files can be merged in any order. */
export function addResult({ results }: SetResults, result: RolloutScores): void {
  if (result.scores || !results.get(result.rollout)?.scores) results.set(result.rollout, result);
}

/** Between two slices, the thread is free to save labels. */
const sliceBytes = 1 << 20;

/** Adds a file's lines to `sets`, by key. Without `lenient`, a bad line is an error. */
export async function readScoreLines(
  path: string,
  sets: Map<string, SetResults>,
  job: Job,
  lenient = false,
): Promise<void> {
  const { size } = statSync(path);
  let number = 0;
  const refuse = (cause: string): void => {
    if (!lenient) throw new UserError(`Line ${number} of ${path} cannot be used, because ${cause}.`);
  };
  const visitor: LineVisitor = {
    line(buffer, from, to) {
      number++;
      if (buffer.toString('utf8', from, to).trim() === '') return;
      try {
        const { set, result } = parseScoreLine(buffer.subarray(from, to));
        const entry = sets.get(set.key) ?? { set, results: new Map() };
        sets.set(set.key, entry);
        addResult(entry, result);
      } catch (error) {
        refuse(messageOf(error));
      }
    },
    overlong() {
      number++;
      refuse('it is too long');
    },
  };
  for (let start = 0; start < size; start += sliceBytes, await nextTurn()) {
    job.signal.throwIfAborted();
    job.report({ stage: `Reading ${basename(path)}`, done: start, total: size });
    forEachLine({ path, start, end: Math.min(size, start + sliceBytes), size }, visitor);
  }
}

const rowsInChunk = 1000;

/** The text of a score file, in the data set's order. The evaluator's format has an entry for every row. */
export function* scoreFileChunks(
  corpus: Corpus,
  ids: KeyColumn,
  rows: Uint32Array,
  { set, results }: SetResults,
  format: ScoreFormat,
): Iterable<string> {
  const textOf = (row: number, at: number): string => {
    const result = results.get(ids.at(row));
    const source = corpus.sourceOf(row);
    if (format === 'jsonl')
      return result ? scoreLine(set, result, { source, line: corpus.columns.line[row] }) : '';
    const entry = bisPredictionEntry(
      corpus.read(row),
      source,
      result ?? { error: 'It has not been scored.' },
    );
    return `${at > 0 ? ',' : ''}\n${JSON.stringify(entry)}`;
  };
  if (format === 'bis-eval') yield '[';
  for (let start = 0; start < rows.length; start += rowsInChunk) {
    yield Array.from(rows.subarray(start, start + rowsInChunk), (row, at) => textOf(row, start + at)).join(
      '',
    );
  }
  if (format === 'bis-eval') yield '\n]\n';
}

/** Writes the project's scores of one set for a data set. Gives the number of scored rollouts. */
export async function exportScores(
  dataset: Dataset,
  set: ScoreSet,
  { out, format }: { out: string; format: ScoreFormat },
  job: Job,
): Promise<number> {
  const { corpus, workbench } = dataset;
  checkOutput(out, { inputs: dataset.inputs, force: true });
  const { ids } = await dataset.content(job);
  const stored: SetResults = { set, results: new Map() };
  for (let seq = 0, page; (page = workbench.project.scores.page(set.key, seq)).length > 0; await nextTurn()) {
    job.signal.throwIfAborted();
    for (const result of page) stored.results.set(result.rollout, result);
    seq = page[page.length - 1].seq;
  }
  const rows = corpus.allRows();
  await writeAtomically(out, scoreFileChunks(corpus, ids, rows, stored, format));
  return rows.filter((row) => stored.results.get(ids.at(row))?.scores).length;
}
