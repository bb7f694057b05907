import { setImmediate as nextTurn } from 'node:timers/promises';
import { UserError } from '../domain/errors';
import type { Job } from '../domain/job';
import type { ScoreSet } from '../domain/score-set';
import { quotedNames, setNamed } from '../domain/score-set-names';
import type { Dataset } from './dataset';
import type { Workbench } from './workbench';

type Viewed = Pick<Dataset, 'workbench' | 'options'>;

export function findScoreSet({ project }: Workbench, nameOrKey: string): ScoreSet {
  const sets = project.scores.sets();
  const set = setNamed(sets, nameOrKey);
  if (set) return set;
  const known = sets.length > 0 ? `The score sets are ${quotedNames(sets)}.` : `${project.folder} has none.`;
  throw new UserError(`There is no score set "${nameOrKey}". ${known}`);
}

/** Made-up scores are offered only where they were made up. */
export function offeredScoreSets({ workbench, options }: Viewed): ScoreSet[] {
  return workbench.project.scores
    .sets()
    .filter(({ key, kind }) => kind !== 'synthetic' || key === options.scoreSet);
}

/** The set that the user chose, else the project's only one. For views, which cannot wait for the content index. */
export function chosenScoreSet(viewed: Viewed): ScoreSet | undefined {
  const sets = offeredScoreSets(viewed);
  return sets.find(({ key }) => key === viewed.options.scoreSet) ?? (sets.length === 1 ? sets[0] : undefined);
}

/** By set: how far it has been searched for a rollout of the data set. */
const searches = new WeakMap<Dataset, Map<string, { seq: number; found: boolean }>>();

/** Whether the set has a result for any rollout of the data set. */
export async function covers(dataset: Dataset, { key }: ScoreSet, job: Job): Promise<boolean> {
  const book = dataset.workbench.project.scores;
  const { ids } = await dataset.content(job);
  const bySet = searches.get(dataset) ?? new Map<string, { seq: number; found: boolean }>();
  const identity = `${key} ${book.createdAt(key)}`;
  const search = bySet.get(identity) ?? { seq: 0, found: false };
  searches.set(dataset, bySet.set(identity, search));
  for (let page; !search.found && (page = book.page(key, search.seq)).length > 0; await nextTurn()) {
    job.signal.throwIfAborted();
    search.found = page.some(({ rollout }) => ids.rowsOf(rollout).length > 0);
    search.seq = page[page.length - 1].seq;
  }
  return search.found;
}

/** The set that the user chose, else all that have results for this data set. */
export async function candidateScoreSets(dataset: Dataset, job: Job): Promise<ScoreSet[]> {
  const sets = offeredScoreSets(dataset);
  const chosen = sets.find(({ key }) => key === dataset.options.scoreSet);
  if (chosen) return [chosen];
  const covering: ScoreSet[] = [];
  for (const set of sets) if (await covers(dataset, set, job)) covering.push(set);
  return covering;
}

export function describeOpenChoice(sets: ScoreSet[]): string {
  return `Several score sets have scores for this data set: ${quotedNames(sets)}. Choose one with --scores NAME, or under Scores in the editor.`;
}

/** The set that a result is worked out from. Where several could be meant, none is taken. */
export async function scoreSetInUse(dataset: Dataset, job: Job): Promise<ScoreSet | undefined> {
  const sets = await candidateScoreSets(dataset, job);
  if (sets.length > 1) throw new UserError(describeOpenChoice(sets));
  return sets.at(0);
}

export async function requireScoreSet(dataset: Dataset, job: Job): Promise<ScoreSet> {
  const set = await scoreSetInUse(dataset, job);
  if (set) return set;
  const where = offeredScoreSets(dataset).length > 0 ? 'for this data set' : 'yet';
  throw new UserError(
    `There are no model scores ${where}. Score the rollouts with a model, or import scores.`,
  );
}
