import { UserError } from '../../domain/errors';
import { leadAuthors, majorityOf, settle, type SettledStep } from '../../domain/evalset/settlement';
import { workOn } from '../../domain/evalset/votes';
import type { StepLabel } from '../../domain/rollout';
import { saveMarks, editVotes, type Voter } from './voting';
import { votesOfSet, voteFileOf, type EvalSet } from './eval-set';
import { queueOf, readVotes } from './vote-file';

export interface OpenStep extends SettledStep {
  row: number;
  step: number;
}

export function leadVoter(set: EvalSet, author: string): Voter {
  return { file: voteFileOf(set), author, queue: queueOf(set.plan.set), blind: author === leadAuthors.gold };
}

/** Every step that will be exported, in order. */
export function stepsOf(set: EvalSet): OpenStep[] {
  return settle(set.plan, votesOfSet(set)).flatMap((steps, row) =>
    set.plan.rollouts[row].part === 'none' ? [] : steps.map((settled, step) => ({ ...settled, row, step })),
  );
}

/** Settles each dispute in which one label has more than half of the votes. Ties stay open.
 * The mark says only that the step follows its majority: the label is counted anew on each reading. */
export function acceptMajorities(set: EvalSet): { settled: number; ties: number } {
  const voter = leadVoter(set, leadAuthors.majority);
  const { queue, blind } = voter;
  const disputes = stepsOf(set).filter(({ state }) => state === 'disputed');
  const marks = disputes.flatMap(({ row, step, votes }) => {
    const label = majorityOf(votes);
    const rollout = set.plan.rollouts[row].id;
    return label === undefined ? [] : [{ rollout, step, label, queue, blind }];
  });
  saveMarks(voter, marks);
  return { settled: marks.length, ties: disputes.length - marks.length };
}

/** Takes back every settlement by majority, and returns how many steps that reopens. */
export function undoMajorities(set: EvalSet): number {
  const voter = leadVoter(set, leadAuthors.majority);
  const { queue, blind } = voter;
  const reopened = stepsOf(set).filter(({ state }) => state === 'majority').length;
  const lead = readVotes(voter.file);
  const marks = set.plan.rollouts.flatMap((rollout) =>
    workOn(lead, rollout, voter.author).labels.flatMap((label, step) =>
      label === null ? [] : [{ rollout: rollout.id, step, label: null, queue, blind }],
    ),
  );
  saveMarks(voter, marks);
  return reopened;
}

/** Reads "12.3", the third step of the set's twelfth rollout. */
export function stepAt({ plan }: EvalSet, place: string): { row: number; step: number } {
  const [, row = -1, step = -1] = /^(\d+)\.(\d+)$/.exec(place.trim())?.map((part) => Number(part) - 1) ?? [];
  if (row >= 0 && step >= 0 && step < (plan.rollouts.at(row)?.steps ?? 0)) return { row, step };
  throw new UserError(`${plan.set.name} has no step "${place}". Write ROLLOUT.STEP, such as 12.3.`);
}

export function decideSteps(set: EvalSet, decisions: [place: string, label: StepLabel][]): void {
  const voter = leadVoter(set, leadAuthors.adjudication);
  const places = decisions.map(([place, label]) => ({ ...stepAt(set, place), label }));
  for (const { row, step, label } of places) editVotes(voter, set.plan.rollouts[row].id, [{ step, label }]);
}
