import { basename } from 'node:path';
import type { SourceFile } from '../../corpus/source-file';
import { fileLabel, findImportFiles } from '../../corpus/source-files';
import { UserError } from '../../domain/errors';
import { groupBy } from '../../domain/lists';
import { rowsOf, type SetIdentity } from '../../domain/evalset/plan';
import type { Imported } from '../../domain/evalset/reports';
import { allEvents } from '../../domain/evalset/votes';
import type { Job } from '../../domain/job';
import type { LabelEvent } from '../../domain/marks';
import type { RolloutId } from '../../domain/rollout';
import { writeOutput } from '../../platform/output';
import { eventsIn } from '../labels/event-files';
import { voteFileOf, type EvalSet } from './eval-set';
import { checkOutside, packEntries } from './set-folder';
import { ownVoteFile, type Assignment } from './assignment';
import { appendVotes, pathOf, queueOf, readVotes, requireSetOf, voteLines } from './vote-file';

/** For each annotator, the number of steps in each of their rollouts. */
type Assigned = ReadonlyMap<string, ReadonlyMap<RolloutId, number>>;

/** Writes all of an annotator's labels so far, and returns how many events that is. */
export async function writeReturn(assignment: Assignment, out: string, force: boolean): Promise<number> {
  checkOutside(assignment.folder, out);
  const events = allEvents(readVotes(ownVoteFile(assignment)));
  if (events.length === 0) throw new UserError(`${assignment.brief.annotator} has given no label yet.`);
  await writeOutput(out, voteLines(events), { inputs: [pathOf(ownVoteFile(assignment))], force });
  return events.length;
}

/** A set that was lost and planned again has a new id. Its votes are taken if every one fits the new plan. */
export function checkReturn(events: LabelEvent[], file: string, set: SetIdentity, assigned: Assigned): void {
  const refuse = (cause: string): never => {
    throw new UserError(`Nothing was imported: ${file} ${cause}.`);
  };
  for (const event of events) {
    const { id, name } = requireSetOf(event, file);
    if (id !== set.id && name !== set.name)
      refuse(`belongs to the eval set ${name}, and this is ${set.name}`);
    const { annotator, rollout, step } = event;
    const theirs = assigned.get(annotator);
    if ((step ?? 0) < (theirs?.get(rollout) ?? 0)) continue;
    if (id !== set.id)
      refuse(`belongs to another eval set that is also named ${name} (${id}, where this one is ${set.id})`);
    refuse(
      theirs
        ? `labels a step that ${annotator} was not given`
        : `has labels by ${annotator}, who is not an annotator here`,
    );
  }
}

/** Annotators also send back their pack, or the file that their editor shows, and neither has their new labels. */
function returnedEvents(source: SourceFile): LabelEvent[] {
  const remedy = 'Ask the annotator for the file that "Return Labels…" writes.';
  if (Object.values(packEntries).includes(basename(source.member ?? '')))
    throw new UserError(`Nothing was imported: ${source.path} is a pack. ${remedy}`);
  try {
    const events = eventsIn(source);
    // A set's names are composed, and some editors take accents apart.
    if (events.length > 0)
      return events.map((event) => ({ ...event, annotator: event.annotator.normalize() }));
    throw new UserError(`Nothing was imported: ${fileLabel(source)} holds no labels.`);
  } catch (error) {
    throw error instanceof UserError ? new UserError(`${error.message} ${remedy}`) : error;
  }
}

/** All or nothing. Importing again, or an older file after a newer, changes nothing. */
export async function importReturns(set: EvalSet, files: string[], job: Job): Promise<Imported> {
  const { plan } = set;
  const assigned = new Map(
    plan.options.annotators.map((name) => [
      name,
      new Map(rowsOf(plan, name).map((row) => [plan.rollouts[row].id, plan.rollouts[row].steps])),
    ]),
  );
  const events = (await findImportFiles(files, job)).flatMap((source) => {
    const read = returnedEvents(source);
    checkReturn(read, fileLabel(source), plan.set, assigned);
    return read;
  });
  const queue = queueOf(plan.set);
  const byAnnotator = groupBy(
    events.map((event) => ({ ...event, queue })),
    (event) => event.annotator,
  );
  let added = 0;
  for (const [name, theirs] of byAnnotator) added += appendVotes(voteFileOf(set, name), () => theirs);
  const ofOtherPlan = events.filter((event) => event.queue !== queue).length;
  return { annotators: [...byAnnotator.keys()].sort(), read: events.length, added, ofOtherPlan };
}
