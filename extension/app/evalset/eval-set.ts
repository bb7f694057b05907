import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { UserError } from '../../domain/errors';
import { roleAt } from '../../domain/evalset/places';
import { planSchema, splitName, type Plan, type Split } from '../../domain/evalset/plan';
import type { SetVotes } from '../../domain/evalset/settlement';
import type { Votes } from '../../domain/evalset/votes';
import type { Project } from '../../store/project';
import { layout, readStored, setFolders, setsFolder } from './set-folder';
import { FileMemo } from './file-memo';
import { readVotes, type VoteFile } from './vote-file';

/** An eval set as its lead has it. */
export interface EvalSet {
  folder: string;
  plan: Plan;
}

const plans = new FileMemo((path) => readStored(planSchema, path));

export function loadSet(folder: string): EvalSet {
  return { folder, plan: plans.get(join(folder, layout.plan)) };
}

export function isPlanned(folder: string): boolean {
  return existsSync(join(folder, layout.plan));
}

export function plannedFolders(project: Project): string[] {
  return setFolders(project).filter(isPlanned);
}

export function setNamed(project: Project, name: string): EvalSet {
  const folders = plannedFolders(project);
  const folder = folders.find((each) => basename(each) === name.normalize());
  if (folder) return loadSet(folder);
  const known = folders.map((each) => basename(each)).join(', ');
  throw new UserError(
    `There is no eval set "${name}" in ${setsFolder(project)}. ${known ? `It has ${known}.` : 'Plan one first.'}`,
  );
}

export function rolloutsPath({ folder, plan }: EvalSet): string {
  return join(folder, layout.rollouts(plan.set.name));
}

/** The set whose rollouts file these paths are. */
export function setAt(paths: readonly string[]): EvalSet {
  if (roleAt(paths) === 'lead' && isPlanned(dirname(paths[0]))) return loadSet(dirname(paths[0]));
  throw new UserError("This is not the lead's copy of an eval set.");
}

/** An annotator's, or without one the lead's. Those are apart, so that no decision replaces a vote. */
export function voteFileOf({ folder, plan }: EvalSet, annotator?: string): VoteFile {
  return {
    folder,
    set: plan.set,
    name: annotator === undefined ? layout.decisions : layout.votes(annotator),
  };
}

/** Each file is read once, so that one report sees one state of it. */
export function votesOfSet(set: EvalSet): SetVotes {
  const read = new Map<string, Votes>();
  const of = (name: string): Votes => {
    const votes = read.get(name) ?? readVotes(voteFileOf(set, name));
    read.set(name, votes);
    return votes;
  };
  return { of, lead: readVotes(voteFileOf(set)) };
}

export function splitNamed(plan: Plan, name: string): Split {
  const split = plan.splits.find((each) => splitName(each) === name.normalize());
  if (split) return split;
  throw new UserError(
    `${plan.set.name} has no split "${name}". It has ${plan.splits.map(splitName).join(', ')}.`,
  );
}
