import { statSync } from 'node:fs';
import { basename } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Corpus } from '../../corpus/corpus';
import type { SourceFile } from '../../corpus/source-file';
import { placeIn } from '../../corpus/source-files';
import { messageOf, UserError } from '../../domain/errors';
import type { Job } from '../../domain/job';
import type { RolloutId } from '../../domain/rollout';
import type { ScoreExport } from '../../domain/score-export';
import { currentResult, describeStale, isStale, replacedBy } from '../../domain/score-results';
import type { RolloutScores, ScoreSet } from '../../domain/score-set';
import { checkFormatVersion } from '../../domain/stored-format';
import { bisPredictionEntry } from '../../formats/bis-predictions';
import type { JsonRecord } from '../../formats/format';
import { parseRecord } from '../../formats/line';
import { scoreFormatVersion, scoreLine, scoresInRecord } from '../../formats/score-lines';
import { checkOutput, writeOutput } from '../../platform/output';
import type { Dataset } from '../dataset';
import { fileLines } from '../file-lines';
import { covers } from '../score-choice';
import type { Workbench } from '../workbench';

export type ScoreFormat = 'jsonl' | 'bis-eval';

export interface SetResults {
  set: ScoreSet;
  /** Oldest first. */
  results: Map<RolloutId, RolloutScores[]>;
}

export function addResult({ results }: SetResults, result: RolloutScores): void {
  const earlier = results.get(result.rollout) ?? [];
  const replaced = replacedBy(result, earlier);
  if (replaced) results.set(result.rollout, earlier.filter((old) => !replaced.includes(old)).concat(result));
}

/** A set's results for rows, by the images that those have now. It follows what is added to the set later. */
export interface RowResults {
  resultOf: (row: number) => RolloutScores | undefined;
  isStale: (row: number) => boolean;
}

export async function rowResults(
  dataset: Dataset,
  { results }: SetResults,
  rows: Uint32Array,
  job: Job,
): Promise<RowResults> {
  const { imageDigests } = dataset;
  const { ids } = await dataset.content(job);
  const withImages = rows.filter((row) => results.get(ids.at(row))?.some(({ imageDigest }) => imageDigest));
  await imageDigests.check(Array.from(withImages), job).finally(() => imageDigests.save());
  return {
    resultOf: (row) => currentResult(results.get(ids.at(row)), imageDigests.of(row)),
    isStale: (row) => isStale(results.get(ids.at(row)), imageDigests.of(row)),
  };
}

export type ScoreSource = Omit<SourceFile, 'name'>;

/** Visits each line until `visit` gives true. Without `lenient`, a line that it refuses is an error. */
export async function visitScoreRecords(
  source: ScoreSource,
  visit: (record: JsonRecord, line: number, bytes: Buffer) => boolean | void,
  job: Job,
  lenient = false,
): Promise<void> {
  const [stage, total] = [`Reading ${basename(source.path)}`, statSync(source.linesPath).size];
  for await (const { line, bytes, offset } of fileLines(source.linesPath, job.signal)) {
    if (line % 1000 === 1) job.report({ stage, done: offset, total });
    let record: JsonRecord | undefined;
    try {
      if (!bytes) throw new UserError('it is too long');
      if (visit((record = parseRecord(bytes)), line, bytes)) return;
    } catch (error) {
      const place = placeIn(source, line);
      checkFormatVersion(record?.formatVersion, scoreFormatVersion, place);
      if (!lenient) throw new UserError(`${place} cannot be used, because ${messageOf(error)}.`);
    }
  }
}

/** Adds the lines of a file in our own format to `sets`, by key. `check` may refuse a line. */
export function readScoreLines(
  source: ScoreSource,
  sets: Map<string, SetResults>,
  job: Job,
  { lenient, check }: { lenient?: boolean; check?: (result: RolloutScores) => void } = {},
): Promise<void> {
  const add = (record: JsonRecord): void => {
    const { set, result } = scoresInRecord(record);
    check?.(result);
    const entry = sets.get(set.key) ?? { set, results: new Map() };
    sets.set(set.key, entry);
    addResult(entry, result);
  };
  return visitScoreRecords(source, add, job, lenient);
}

const rowsInChunk = 1000;

/** The text of a score file, in the data set's order. The evaluator's format has an entry for every row. */
export function* scoreFileChunks(
  corpus: Corpus,
  rows: Uint32Array,
  set: ScoreSet,
  { resultOf }: RowResults,
  format: ScoreFormat,
): Iterable<string> {
  const textOf = (row: number, at: number): string => {
    const result = resultOf(row);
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

export async function storedResults({ project }: Workbench, set: ScoreSet, job: Job): Promise<SetResults> {
  const stored: SetResults = { set, results: new Map() };
  for (let seq = 0, page; (page = project.scores.page(set.key, seq)).length > 0; await nextTurn()) {
    job.signal.throwIfAborted();
    for (const result of page) addResult(stored, result);
    seq = page[page.length - 1].seq;
  }
  return stored;
}

/** Writes the project's scores of one set for a data set. */
export async function exportScores(
  dataset: Dataset,
  set: ScoreSet,
  { out, format, force = true }: { out: string; format: ScoreFormat; force?: boolean },
  job: Job,
): Promise<ScoreExport> {
  const { corpus, workbench } = dataset;
  const rules = { inputs: dataset.inputs, force };
  checkOutput(out, rules);
  if (!(await covers(dataset, set, job))) throw new UserError(`${set.name} has no scores for this data set.`);
  const rows = corpus.allRows();
  const results = await rowResults(dataset, await storedResults(workbench, set, job), rows, job);
  const rollouts = rows.filter((row) => results.resultOf(row)?.scores).length;
  const stale = rollouts < rows.length ? rows.filter(results.isStale).length : 0;
  if (rollouts === 0 && stale > 0) throw new UserError(describeStale(stale, set.name));
  await writeOutput(out, scoreFileChunks(corpus, rows, set, results, format), rules);
  return { set, rollouts, stale };
}
