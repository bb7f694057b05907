import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { rolloutId } from '../../corpus/identity';
import { splitState } from '../../domain/evalset/audit';
import { UserError } from '../../domain/errors';
import { roleAt } from '../../domain/evalset/places';
import { briefSchema, type Brief } from '../../domain/evalset/plan';
import type { AssignmentProgress } from '../../domain/evalset/reports';
import { countEvents, workOn } from '../../domain/evalset/votes';
import type { RolloutId } from '../../domain/rollout';
import { writeAtomically } from '../../platform/atomic-file';
import { readFrozen } from './frozen-file';
import { layout, readStored } from './set-folder';
import { FileMemo } from './file-memo';
import { readVotes, type VoteFile } from './vote-file';

/** One annotator's part of a set, in the set's own folder or unpacked from their pack. */
export interface Assignment {
  folder: string;
  brief: Brief;
}

const briefs = new FileMemo((path) => readStored(briefSchema, path));

export function assignmentIn(folder: string, annotator: string): Assignment | undefined {
  const path = join(folder, layout.brief(annotator));
  return existsSync(path) ? { folder, brief: briefs.get(path) } : undefined;
}

export function assignmentsIn(folder: string): Assignment[] {
  const parent = join(folder, layout.annotators);
  return (existsSync(parent) ? readdirSync(parent).sort() : [])
    .filter((name) => name.endsWith('.json') && !name.startsWith('.'))
    .flatMap((name) => assignmentIn(folder, basename(name, '.json')) ?? []);
}

/** The file that an editor opens says who is labelling, whatever their name in git or the settings. */
export function assignmentAt(paths: readonly string[]): Assignment {
  const assignment =
    roleAt(paths) === 'annotator' && assignmentIn(dirname(dirname(paths[0])), basename(paths[0], '.jsonl'));
  if (assignment) return assignment;
  throw new UserError("This is not an annotator's assignment of an eval set. Open the pack again.");
}

export function assignmentPath({ folder, brief }: Assignment): string {
  return join(folder, layout.assignment(brief.annotator));
}

export function ownVoteFile({ folder, brief }: Assignment): VoteFile {
  return { folder, set: brief.set, name: layout.votes(brief.annotator) };
}

export function guidelineRead({ folder, brief }: Assignment): number {
  const path = join(folder, layout.guidelineRead(brief.annotator));
  return (existsSync(path) && Number(readFileSync(path, 'utf8'))) || 1;
}

export function markGuidelineRead({ folder, brief }: Assignment, version: number): Promise<void> {
  return writeAtomically(join(folder, layout.guidelineRead(brief.annotator)), `${version}\n`);
}

const rolloutLists = new FileMemo((path) =>
  readFrozen(readFileSync(path), path).map((rollout) => ({
    id: rolloutId(rollout),
    steps: rollout.steps.length,
  })),
);

export function rolloutsIn(assignment: Assignment): { id: RolloutId; steps: number }[] {
  return rolloutLists.get(assignmentPath(assignment));
}

/** How far an annotator is, from nothing but their own files. */
export function assignmentProgress(assignment: Assignment): AssignmentProgress {
  const { set, annotator, guideline, splits } = assignment.brief;
  const votes = readVotes(ownVoteFile(assignment));
  const rollouts = rolloutsIn(assignment);
  const work = rollouts.map((rollout) => workOn(votes, rollout, annotator));
  let end = 0;
  return {
    ...{ set: set.name, annotator, guideline, path: assignmentPath(assignment), rollouts: rollouts.length },
    done: work.filter(({ done }) => done).length,
    skipped: work.filter(({ skip }) => skip).length,
    splits: splits.map(({ rollouts: count, verdict }) => {
      const start = end;
      end += count;
      const ids = rollouts.slice(start, end).map(({ id }) => id);
      const done = work.slice(start, end).every((each) => each.done);
      return { start, rollouts: count, verdict, state: splitState(verdict, countEvents(votes, ids), done) };
    }),
  };
}
