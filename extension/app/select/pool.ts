import { dirname } from 'node:path';
import type { Corpus } from '../../corpus/corpus';
import { TermColumns } from '../../corpus/row-terms';
import type { Job } from '../../domain/job';
import type { Limits } from '../../domain/selection';
import { plural } from '../../domain/wording';
import { openDataset, type Dataset } from '../dataset';
import type { KnownQuestion } from '../evalset/known-questions';
import { indexesOf, maskOf } from '../filter/mask';
import { scoreSetInUse } from '../score-choice';
import { projectsWithEvalSets } from './excluded-sets';
import { overriddenScores, type ScoreOverride } from './score-override';

export interface RowsWithCause {
  cause: string;
  /** Ascending. */
  rows: Uint32Array;
}

/** The rollouts that take part in a selection or an export, with the scores that they are judged by. */
export class Pool {
  readonly scores: Float64Array;
  /** 1 for each row that takes part. */
  readonly eligible: Uint8Array;
  /** Each row is under the first cause that applies to it. */
  readonly leftOut: RowsWithCause[] = [];
  readonly notes: string[] = [];
  /** The files that were read beside the data set's own. */
  readonly inputs: string[] = [];
  /** For the manifest: where the limits and the overrides came from. */
  limits: Record<string, unknown> = {};
  readonly terms: TermColumns;

  constructor(
    readonly corpus: Corpus,
    readonly overrides: ScoreOverride[] = [],
  ) {
    this.scores = overriddenScores(corpus.columns.score, overrides);
    this.eligible = new Uint8Array(corpus.rowCount).fill(1);
    this.terms = this.overridden ? new TermColumns(this.scores, corpus.stepStart) : corpus.terms;
  }

  get overridden(): boolean {
    return this.scores !== this.corpus.columns.score;
  }

  leaveOut(cause: string, rows: Uint32Array): void {
    const fresh = rows.filter((row) => this.eligible[row] === 1);
    for (const row of fresh) this.eligible[row] = 0;
    this.leftOut.push({ cause, rows: fresh });
  }
}

async function poolWithOverrides(dataset: Dataset, limits: Limits, job: Job): Promise<Pool> {
  const { corrections, remeasured } = limits;
  const measured =
    remeasured === false
      ? undefined
      : await (
          await import('../sampling/overrides')
        ).remeasuredScores(dataset, job, remeasured === true ? undefined : remeasured);
  const corrected =
    corrections === false
      ? undefined
      : await (
          await import('../review/corrections')
        ).correctedScores(dataset, job, corrections === true ? undefined : corrections);
  const pool = new Pool(
    dataset.corpus,
    [measured, corrected].filter((override) => !!override),
  );
  if (measured) {
    pool.limits.remeasured = { policy: measured.policy, steps: measured.steps.length };
    const by = measured.policy ? ` by ${measured.policy}` : '';
    pool.notes.push(`New scores stand in for ${plural(measured.steps.length, 'step')} re-measured${by}.`);
  }
  if (corrected) {
    const { describeCorrections, describeRule } = await import('../../domain/review/corrections');
    pool.limits.corrections = corrected.preview;
    pool.notes.push(describeCorrections(corrected.preview), describeRule(corrected.preview.rule));
  }
  return pool;
}

async function excludeQuestions(pool: Pool, dataset: Dataset, limits: Limits, job: Job): Promise<void> {
  const projects = limits.excludeEvalSets ? projectsWithEvalSets(dataset) : [];
  if (projects.length === 0 && limits.excludeFiles.length === 0) return;
  const { evalSetQuestions, questionsOf } = await import('../evalset/known-questions');
  const { findLeaks } = await import('../evalset/leaks');
  const exclude = async (name: string, questions: KnownQuestion[]): Promise<void> => {
    const { rows, unchecked } = await findLeaks(dataset, questions, job);
    pool.leaveOut(`sharing a question with ${name}`, rows);
    if (unchecked > 0)
      pool.notes.push(
        `${plural(unchecked, 'rollout')} with the wording of a question in ${name} stayed in, since a missing image could not be compared.`,
      );
  };
  const excludedEvalSets: string[] = [];
  for (const project of projects) {
    const root = project === dataset.workbench.project ? undefined : dirname(project.folder);
    if (root) pool.notes.push(`The eval sets of another project, ${root}, were kept out too.`);
    const place = root ? ` of ${root}` : '';
    for (const { name, questions } of evalSetQuestions(project)) {
      await exclude(`the eval set "${name}"${place}`, questions);
      excludedEvalSets.push(name + place);
    }
  }
  for (const path of limits.excludeFiles) {
    const other = await openDataset(dataset.workbench, [path], job, {
      imageFolders: dataset.options.imageFolders,
    });
    const unread = other.corpus.files.reduce((sum, file) => sum + file.badLineCount, 0);
    if (unread > 0)
      pool.notes.push(`The questions on ${plural(unread, 'bad line')} of ${path} are not excluded.`);
    pool.inputs.push(...other.inputs);
    await exclude(path, await questionsOf(other, job));
  }
  Object.assign(pool.limits, {
    excludedEvalSets,
    excludedFiles: limits.excludeFiles,
  });
}

/** What is not asked for is not even loaded, which keeps the command line quick to start. */
export async function findPool(dataset: Dataset, limits: Limits, job: Job): Promise<Pool> {
  const pool = await poolWithOverrides(dataset, limits, job);
  if (limits.filter.trim() !== '') {
    const { evaluateFilter, readsScoreSet } = await import('../filter/evaluate');
    const { rows } = await evaluateFilter(dataset, limits.filter, job);
    const others = maskOf(dataset.corpus, 'row', rows).bits.map((bit) => 1 - bit);
    pool.leaveOut('outside the filter', indexesOf(others));
    pool.limits.filter = limits.filter;
    const set = readsScoreSet(dataset, limits.filter) && (await scoreSetInUse(dataset, job));
    if (set) {
      pool.limits.scoreSet = { key: set.key, name: set.name };
      pool.notes.push(`The filter read the scores of ${set.name}.`);
    }
  }
  await excludeQuestions(pool, dataset, limits, job);
  return pool;
}
