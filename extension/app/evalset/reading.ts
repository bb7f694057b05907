import { setImmediate as turn } from 'node:timers/promises';
import { indexQuestions, type QuestionIndex } from '../../corpus/content-index';
import type { Corpus } from '../../corpus/corpus';
import { rolloutsOf } from '../../corpus/row-batch';
import type { Job } from '../../domain/job';
import { groupBy } from '../../domain/lists';
import type { Rollout } from '../../domain/rollout';
import type { Dataset } from '../dataset';
import { perCorpus } from '../shared-work';

const rowsInTurn = 256;
const questionIndexes = perCorpus(indexQuestions);

export function questionIndex({ corpus }: Dataset, job: Job): Promise<QuestionIndex> {
  return questionIndexes(corpus).get(job);
}

/** Groups rows by question, within each file: in another folder, the same image path may be another picture. */
export function questionGroups(
  corpus: Corpus,
  { questions }: QuestionIndex,
  rows: Iterable<number>,
): number[][] {
  const groupOf = (row: number): number =>
    corpus.fileOf(row).firstRow * corpus.rowCount + questions.firstLike(row);
  return [...groupBy(rows, groupOf).values()];
}

/** Reads ascending rows with progress, and lets the thread save labels in between. */
export async function* readRows(
  corpus: Corpus,
  rows: Uint32Array,
  stage: string,
  job: Job,
): AsyncGenerator<[number, Rollout]> {
  let done = 0;
  for (const batch of corpus.batches(rows)) {
    for (const [at, rollout] of rolloutsOf(batch)) {
      if (++done % rowsInTurn === 0) {
        job.report({ stage, done, total: rows.length });
        await turn(undefined, { signal: job.signal });
      }
      yield [batch.rows[at], rollout];
    }
  }
}
