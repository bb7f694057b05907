import { UserError } from '../../domain/errors';
import type { ScoreSet } from '../../domain/score-set';
import { scoreSetNameFault } from '../../domain/score-set-names';
import { findScoreSet } from '../score-choice';
import type { Workbench } from '../workbench';

/** Gives the name as it is stored. */
export function checkedSetName(name: string): string {
  const fault = scoreSetNameFault(name);
  if (fault) throw new UserError(fault);
  return name.trim();
}

export function checkNameIsFree({ project }: Workbench, name: string, ownKey: string): void {
  if (project.scores.sets().some((set) => set.key !== ownKey && [set.name, set.key].includes(name)))
    throw new UserError(
      `Another score set goes by "${name}". Choose another name, or rename that set first.`,
    );
}

export function renameScoreSet(workbench: Workbench, nameOrKey: string, newName: string): ScoreSet {
  const [{ key }, name] = [findScoreSet(workbench, nameOrKey), checkedSetName(newName)];
  checkNameIsFree(workbench, name, key);
  workbench.project.scores.rename(key, name);
  workbench.notify('scores');
  return findScoreSet(workbench, key);
}

/** Every name is looked up before any set is deleted. */
export function deleteScoreSets(workbench: Workbench, namesOrKeys: string[]): ScoreSet[] {
  const named = namesOrKeys.map((each) => findScoreSet(workbench, each));
  const sets = [...new Map(named.map((set) => [set.key, set])).values()];
  for (const { key } of sets) workbench.project.scores.remove(key);
  workbench.notify('scores');
  return sets;
}
