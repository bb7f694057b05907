import { setImmediate as nextTurn } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { UserError } from '../../domain/errors';
import type { Job } from '../../domain/job';
import { currentResult } from '../../domain/score-results';
import type { RolloutScores } from '../../domain/score-set';
import { quotedNames, setNamed } from '../../domain/score-set-names';
import type { ImportedSet, ScoreImport } from '../../domain/import-report';
import { plural } from '../../domain/wording';
import { digestOf } from '../../scorer/checkpoint/fingerprint';
import type { Dataset } from '../dataset';
import { findScoreSet } from '../score-choice';
import type { Workbench } from '../workbench';
import { ImportQuestion } from './import-question';
import { addResult, storedResults, type SetResults } from './score-files';
import { readScoreFiles, type ReadSet } from './score-reading';
import { checkedSetName, checkNameIsFree } from './set-editing';

export interface ImportOptions {
  /** Files that name no set all go into the set of this name. */
  name?: string;
  /** Allows replacing scores that this set has. */
  force?: boolean;
  /** Allows leaving out lines whose id the data set lacks. */
  skipUnmatched?: boolean;
}

/** Short transactions leave room for labels and for a running scorer. */
const resultsInTransaction = 5000;

/** One for each rollout. */
function latestResults({ results }: SetResults): RolloutScores[] {
  return [...results.values()].flatMap((each) => currentResult(each) ?? []);
}

function conflicts(one: RolloutScores | undefined, other: RolloutScores | undefined): boolean {
  return !!one?.scores && !!other?.scores && !isDeepStrictEqual(one.scores, other.scores);
}

/** Joins files that name no set, such as the parts of one run. */
function joined([first, ...others]: ReadSet[]): ReadSet {
  for (const { results, matched } of others) {
    if (!first.matched || !matched)
      throw new UserError(
        `These files hold several score sets (${quotedNames([first, ...others].map(({ set }) => set))}), so one name cannot be given to them. Import them apart.`,
      );
    for (const result of [...results.values()].flat()) {
      if (conflicts(currentResult(first.results.get(result.rollout)), result))
        throw new UserError(
          `${matched.origin} gives the rollout ${result.rollout} other scores than an earlier file does. Import the files under different names. Nothing was imported.`,
        );
      addResult(first, result);
    }
    first.matched.skipped += matched.skipped;
    first.matched.copies += matched.copies;
  }
  return first;
}

/** Gives the scores the set that they go into under this name. */
function underName(workbench: Workbench, read: ReadSet, name: string): ReadSet {
  const sets = workbench.project.scores.sets();
  const existing = setNamed(sets, name);
  if (read.matched && existing?.kind === 'imported') return { ...read, set: existing };
  let { key } = read.set;
  // The same scores may be in the project under another name, and that set stays as it is.
  while (read.matched && sets.some((set) => set.key === key)) key = digestOf([key, name]);
  checkNameIsFree(workbench, name, key);
  return { ...read, set: { ...read.set, key, name } };
}

/** Says what storing would do, and refuses what the options do not allow. */
async function checkImport(
  workbench: Workbench,
  read: ReadSet,
  dataset: Dataset | undefined,
  { force }: ImportOptions,
  job: Job,
): Promise<ImportedSet> {
  const { set, results, matched } = read;
  const all = latestResults(read);
  const failed = all.filter(({ scores }) => !scores).length;
  if (matched && failed === all.length)
    throw new UserError(
      `${matched.origin} has no rollout with a number for each step. Nothing was imported.`,
    );
  const ids = (await dataset?.content(job))?.ids;
  const elsewhere = ids && all.filter(({ rollout }) => ids.rowsOf(rollout).length === 0).length;
  if (elsewhere === all.length)
    throw new UserError(
      `The scores of ${set.name} match no rollout of this data set: they were made from other questions, image paths or steps. Nothing was imported.`,
    );
  // A set in our own format is one model's, whose shards may come in any order and more than once.
  const before = matched ? latestResults(await storedResults(workbench, set, job)) : [];
  const replaced = before.filter((old) => conflicts(old, currentResult(results.get(old.rollout)))).length;
  if (replaced > 0 && !force)
    throw new ImportQuestion(
      'force',
      `"${set.name}" has other scores for ${plural(replaced, 'rollout')} already.`,
    );
  const kept = before.filter(({ rollout }) => !results.has(rollout)).length;
  const { matchedBy, skipped = 0, copies = 0 } = matched ?? {};
  return { set, rollouts: all.length, failed, matchedBy, elsewhere, skipped, copies, replaced, kept };
}

async function store({ project }: Workbench, { set, results, matched }: ReadSet, job: Job): Promise<void> {
  const all = [...results.values()].flat();
  for (let done = 0; done < all.length; done += resultsInTransaction, await nextTurn()) {
    job.report({ stage: 'Storing', done, total: all.length });
    project.scores.save(set, all.slice(done, done + resultsInTransaction), matched?.origin);
  }
}

/** Every file is checked before any is stored. Importing again changes nothing. */
export async function importScores(
  workbench: Workbench,
  files: string[],
  dataset: Dataset | undefined,
  options: ImportOptions,
  job: Job,
): Promise<ScoreImport> {
  const name = options.name === undefined ? undefined : checkedSetName(options.name);
  const read = await readScoreFiles(files, dataset, job, options);
  const sets = name === undefined ? read : [underName(workbench, joined(read), name)];
  const reports: ImportedSet[] = [];
  for (const each of sets) reports.push(await checkImport(workbench, each, dataset, options, job));
  for (const each of sets) await store(workbench, each, job);
  if (name !== undefined && !sets[0].matched) workbench.project.scores.rename(sets[0].set.key, name);
  workbench.notify('scores');
  return { sets: reports.map((report) => ({ ...report, set: findScoreSet(workbench, report.set.key) })) };
}
