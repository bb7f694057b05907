import { isDeepStrictEqual } from 'node:util';
import type { Corpus } from '../../corpus/corpus';
import type { KeyColumn } from '../../corpus/key-column';
import type { RowBatch } from '../../corpus/row-batch';
import { fileLabel, placeIn } from '../../corpus/source-files';
import { corpusWorkers } from '../../corpus/workers';
import { UserError } from '../../domain/errors';
import type { Job } from '../../domain/job';
import { groupBy } from '../../domain/lists';
import type { RolloutId } from '../../domain/rollout';
import type { RolloutScores } from '../../domain/score-set';
import type { ScoreMatch } from '../../domain/import-report';
import { plural } from '../../domain/wording';
import type { OwnId } from '../../formats/own-id';
import { namingFieldsIn, plainScoresIn, type PlainScores } from '../../formats/plain-scores';
import type { Dataset } from '../dataset';
import { ImportQuestion } from './import-question';
import { visitScoreRecords, type ScoreSource } from './score-files';

type Line = PlainScores & { line: number; naming: Partial<Record<string, string>> };
type DataIds = (OwnId | undefined)[];

interface Matcher {
  matchedBy: ScoreMatch;
  /** The rows that a line may mean, given its place among the lines. */
  rowsOf: (line: Line, at: number) => number[];
}

/** One file's scores, tied to rollouts. The counts are as in `ImportedSet`. */
export interface MatchedScores {
  results: RolloutScores[];
  matchedBy: ScoreMatch;
  skipped: number;
  copies: number;
}

/** For the middle of a sentence. */
export function placeOfRow(corpus: Corpus, row: number): string {
  return placeIn(corpus.fileOf(row), corpus.columns.line[row]).replace(/^./, (letter) =>
    letter.toLowerCase(),
  );
}

function refuse(cause: string): never {
  throw new UserError(`${cause} Nothing was imported.`);
}

function describeId({ id }: Line): string {
  return id ? `the ${id.field} ${id.numeric ? id.text : JSON.stringify(id.text)}` : 'no id';
}

async function readLines(source: ScoreSource, job: Job): Promise<Line[]> {
  const lines: Line[] = [];
  await visitScoreRecords(
    source,
    (record, line, bytes) =>
      void lines.push({ ...plainScoresIn(record, bytes), line, naming: namingFieldsIn(record, bytes) }),
    job,
  );
  const odd = lines.find(({ id }) => id?.field !== lines[0].id?.field);
  if (odd)
    refuse(
      `${placeIn(source, odd.line)} has ${describeId(odd)}, and the first has ${describeId(lines[0])}. All must name their rollouts in the same way.`,
    );
  return lines;
}

async function readDataIds(corpus: Corpus, field: string, job: Job): Promise<DataIds> {
  function* inputs(): Generator<{ batch: RowBatch; field: string }> {
    for (const batch of corpus.batches(corpus.allRows())) yield { batch, field };
  }
  const dataIds: DataIds = [];
  for await (const [found] of corpusWorkers.map('readOwnIds', inputs(), job.signal)) {
    for (const id of found) dataIds.push(id);
    job.report({ stage: "Reading the data set's ids", done: dataIds.length, total: corpus.rowCount });
  }
  return dataIds;
}

function byOrder(source: ScoreSource, lines: Line[], { files, rowCount }: Corpus): Matcher {
  if (lines.length === rowCount) return { matchedBy: 'order', rowsOf: (_, at) => [at] };
  const bad = files.reduce((sum, file) => sum + file.badLineCount, 0);
  const unread = bad > 0 ? `, beside ${plural(bad, 'line')} that could not be read` : '';
  return refuse(
    `${fileLabel(source)} can be matched only by order, but it has ${plural(lines.length, 'line')} of scores, and the data set has ${plural(rowCount, 'rollout')}${unread}. Give each line the "id" of its rollout.`,
  );
}

/** A file that was sorted or shuffled often shows it, in a field that the data set has too. */
async function checkOrder(source: ScoreSource, lines: Line[], corpus: Corpus, job: Job): Promise<void> {
  for (const field of Object.keys(lines[0].naming)) {
    const theirs = await readDataIds(corpus, field, job);
    const known = new Set(theirs.map((id) => id?.text));
    const odd = lines.findIndex(({ naming }, row) => {
      const own = naming[field];
      return own !== undefined && own !== theirs[row]?.text && known.has(own);
    });
    if (odd >= 0)
      refuse(
        `${placeIn(source, lines[odd].line)} has the "${field}" of another rollout than the one at its place, ${placeOfRow(corpus, odd)}. Put the lines in the data set's order, or give each the "id" of its rollout.`,
      );
  }
}

function byDataId(field: string, dataIds: DataIds): Matcher {
  const rowsByText = groupBy(dataIds.keys(), (row) => dataIds[row]?.text);
  return {
    matchedBy: `"${field}"`,
    rowsOf({ id }) {
      // 7 finds "7", unless the data set also has a 7.
      const rows = rowsByText.get(id?.text) ?? [];
      const sameType = rows.filter((row) => dataIds[row]?.numeric === id?.numeric);
      return sameType.length > 0 ? sameType : rows;
    },
  };
}

async function matcherFor(source: ScoreSource, lines: Line[], dataset: Dataset, job: Job): Promise<Matcher> {
  const { corpus } = dataset;
  const { ids } = await dataset.content(job);
  const field = lines[0].id?.field;
  if (field === undefined) return byOrder(source, lines, corpus);
  const byOurId: Matcher = { matchedBy: 'rollout id', rowsOf: ({ id }) => ids.rowsOf(id?.text ?? '') };
  if (field === 'rollout' || lines.some((line, at) => byOurId.rowsOf(line, at).length > 0)) return byOurId;

  const dataIds = await readDataIds(corpus, field, job);
  if (dataIds.every((id) => !id)) {
    if (field !== 'id') return byOrder(source, lines, corpus);
    refuse(
      `${placeIn(source, lines[0].line)} has ${describeId(lines[0])}, but the data set has no "id" field, and that is no id of \`prm-lens list\`. To match by order, leave the ids out.`,
    );
  }
  // Many data sets give a question's rollouts one id, so only the order can tell those apart.
  const inOrder =
    lines.length === dataIds.length && lines.every(({ id }, at) => id?.text === dataIds[at]?.text);
  const repeats = new Set(dataIds.map((id) => JSON.stringify(id))).size < dataIds.length;
  return inOrder && repeats ? byOrder(source, lines, corpus) : byDataId(field, dataIds);
}

function checkLine(source: ScoreSource, line: Line, rows: number[], corpus: Corpus, ids: KeyColumn): void {
  const other = rows.find((row) => ids.at(row) !== ids.at(rows[0]));
  if (other !== undefined)
    refuse(
      `${placeIn(source, line.line)} has ${describeId(line)}, which ${plural(rows.length, 'rollout')} share, such as ${placeOfRow(corpus, rows[0])} and ${placeOfRow(corpus, other)}. Give a line for every rollout in the data set's order, or use the ids of \`prm-lens list\`.`,
    );
  const steps = corpus.columns.steps[rows[0]];
  if (line.steps !== undefined && line.steps !== steps)
    refuse(
      `${placeIn(source, line.line)} has ${plural(line.steps, 'score')}, but its rollout, at ${placeOfRow(corpus, rows[0])}, has ${plural(steps, 'step')}.`,
    );
}

/** Ties lines of `{"scores": […]}` to rollouts. Any doubt about which rollout a line means refuses the file. */
export async function matchPlainScores(
  source: ScoreSource,
  dataset: Dataset,
  skipUnmatched: boolean,
  job: Job,
): Promise<MatchedScores> {
  const lines = await readLines(source, job);
  const { ids } = await dataset.content(job);
  const { matchedBy, rowsOf } = await matcherFor(source, lines, dataset, job);
  if (matchedBy === 'order') await checkOrder(source, lines, dataset.corpus, job);
  const taken = new Uint8Array(dataset.corpus.rowCount);
  const firstLines = new Map<RolloutId, Line>();
  const unmatched: Line[] = [];
  let copies = 0;
  for (const [at, line] of lines.entries()) {
    const rows = rowsOf(line, at);
    if (rows.length === 0) {
      unmatched.push(line);
      continue;
    }
    checkLine(source, line, rows, dataset.corpus, ids);
    const free = rows.find((row) => !taken[row]);
    if (free !== undefined) taken[free] = 1;
    const first = firstLines.get(ids.at(rows[0]));
    if (!first?.outcome.scores) firstLines.set(ids.at(rows[0]), line);
    else if (line.outcome.scores && !isDeepStrictEqual(first.outcome, line.outcome)) {
      if (free === undefined)
        refuse(
          `${placeIn(source, line.line)} repeats ${describeId(line)} of line ${first.line}, with other scores.`,
        );
      copies++;
    }
  }
  if (unmatched.length > 0) {
    const example = `${placeIn(source, unmatched[0].line)} has ${describeId(unmatched[0])}, which is not in the data set.`;
    if (firstLines.size === 0) refuse(`${example} None of its lines matches a rollout.`);
    if (!skipUnmatched)
      throw new ImportQuestion(
        'skipUnmatched',
        `${example} Of its ${plural(lines.length, 'line')}, ${plural(unmatched.length, 'matches', 'match')} no rollout.`,
      );
  }
  const results = Array.from(firstLines, ([rollout, { outcome }]) => ({ rollout, ...outcome }));
  return { results, matchedBy, skipped: unmatched.length, copies };
}
