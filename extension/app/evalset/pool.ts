import { noLabel } from '../../corpus/columns';
import { UserError } from '../../domain/errors';
import type { PlanOptions } from '../../domain/evalset/options';
import type { Job } from '../../domain/job';
import type { Dataset } from '../dataset';
import { evaluateFilter } from '../filter/evaluate';
import { questionIndex } from './reading';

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

/** Numbers the policy models as they first appear, after those rows that name none. */
function policyColumn(policies: Uint32Array): Uint32Array {
  const numbers = new Map([[0, 0]]);
  const column = policies.map((policy) => numbers.get(policy) ?? numbers.set(policy, numbers.size).size - 1);
  if (numbers.size === 1) throw new UserError('This data set names no policy model. Balance it by source.');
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
  // The editor has the content index, so its form need not wait for another pass.
  const { questions } = dataset.contentIfReady ?? (await questionIndex(dataset, job));
  const column =
    balance === 'policy' ? policyColumn((await questionIndex(dataset, job)).policies) : corpus.columns.source;
  const stratumOf = (row: number): number => (balance === 'none' ? 0 : column[row]);
  const allowed = new Uint8Array(corpus.rowCount);
  const firstStratum = new Int32Array(corpus.rowCount).fill(-1);
  const further = new Set<string>();
  const strata: number[][] = [];
  let count = 0;
  for (const row of rows) {
    allowed[row] = 1;
    const question = questions.firstLike(row);
    const stratum = stratumOf(row);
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

/** Gold items are drawn from the rollouts that have step labels. */
export async function goldPoolOf(gold: Dataset, job: Job): Promise<Pool> {
  const { stepStart, columns } = gold.corpus;
  const isLabelled = (row: number): boolean =>
    columns.fileLabel.subarray(stepStart[row], stepStart[row + 1]).some((label) => label !== noLabel);
  const pool = await poolOf(gold, { filter: '', balance: 'none' }, job);
  return { ...pool, rowsOf: (question) => pool.rowsOf(question).filter(isLabelled) };
}
