import { UserError } from '../../domain/errors';
import type { PlanOptions } from '../../domain/evalset/options';
import type { Job } from '../../domain/job';
import type { Dataset } from '../dataset';
import { evaluateFilter } from '../filter/evaluate';
import { questionIndex, readRows } from './reading';

/** What a sample is drawn from. A question goes by the number of its first row in the data set. */
export interface Pool {
  rollouts: number;
  questions: number;
  /** For each stratum, the questions with a rollout in it. */
  strata: number[][];
  stratumOf: (row: number) => number;
  /** The question's rows that the filter leaves. */
  rowsOf: (question: number) => number[];
}

const policyColumns = new WeakMap<Dataset, Uint16Array>();

/** The index has no column for the policy model, so the rows are read, once. */
async function policyColumn(dataset: Dataset, job: Job): Promise<Uint16Array> {
  const known = policyColumns.get(dataset);
  if (known) return known;
  const { corpus } = dataset;
  const rows = corpus.allRows();
  const column = new Uint16Array(corpus.rowCount);
  const numbers = new Map([['', 0]]);
  for await (const [row, { policyModel = '' }] of readRows(corpus, rows, 'Reading policy models', job)) {
    column[row] = numbers.get(policyModel) ?? numbers.size;
    numbers.set(policyModel, column[row]);
  }
  if (numbers.size === 1) throw new UserError('This data set names no policy model. Balance it by source.');
  policyColumns.set(dataset, column);
  return column;
}

export async function poolOf(
  dataset: Dataset,
  { filter, balance }: Pick<PlanOptions, 'filter' | 'balance'>,
  job: Job,
): Promise<Pool> {
  const { corpus } = dataset;
  const { rows } = await evaluateFilter(dataset, filter, job);
  if (rows.length === 0) throw new UserError('No rollout matches the filter, so there is nothing to draw.');
  const column = balance === 'policy' ? await policyColumn(dataset, job) : corpus.columns.source;
  const stratumOf = (row: number): number => (balance === 'none' ? 0 : column[row]);
  const { questions } = await questionIndex(dataset, job);
  const allowed = new Uint8Array(corpus.rowCount);
  const firstStratum = new Int32Array(corpus.rowCount).fill(-1);
  const further = new Set<string>();
  const strata: number[][] = [];
  let count = 0;
  for (const row of rows) {
    allowed[row] = 1;
    const [question, stratum] = [questions.firstLike(row), stratumOf(row)];
    if (firstStratum[question] === stratum) continue;
    if (firstStratum[question] < 0) {
      firstStratum[question] = stratum;
      count++;
    } else if (further.has(`${question} ${stratum}`)) continue;
    else further.add(`${question} ${stratum}`);
    while (strata.length <= stratum) strata.push([]);
    strata[stratum].push(question);
  }
  const rowsOf = (question: number): number[] =>
    questions.rowsOf(questions.at(question)).filter((row) => allowed[row]);
  return { rollouts: rows.length, questions: count, strata, stratumOf, rowsOf };
}
