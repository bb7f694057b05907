import { UserError } from '../../domain/errors';
import { leadAuthors, majorityOf, settle, type SettledStep } from '../../domain/evalset/settlement';
import { workOn } from '../../domain/evalset/votes';
import { groupBy } from '../../domain/lists';
import type { StepLabel } from '../../domain/rollout';
import { voteFileOf, votesOfSet, type EvalSet } from './eval-set';
import { saveEdits, type Voter } from './voting';

export interface OpenStep extends SettledStep {
  row: number;
  step: number;
}

export function leadVoter(set: EvalSet, annotator: string): Voter {
  return { file: voteFileOf(set), annotator, blind: annotator === leadAuthors.gold };
}

/** Every step that will be exported, in order. */
export function stepsOf(set: EvalSet): OpenStep[] {
  return settle(set.plan, votesOfSet(set)).flatMap((steps, row) =>
    set.plan.rollouts[row].part === 'none' ? [] : steps.map((settled, step) => ({ ...settled, row, step })),
  );
}

/** Of several labels for one step, the last counts. */
function saveLabels(
  set: EvalSet,
  author: string,
  labels: { row: number; step: number; label: StepLabel | null }[],
): void {
  const distinct = new Map(labels.map((each) => [`${each.row}.${each.step}`, each])).values();
  if (labels.length > 0)
    saveEdits(
      leadVoter(set, author),
      groupBy(distinct, ({ row }) => set.plan.rollouts[row].id),
    );
}

/**
 * Settles each dispute in which one label has more than half of the votes. Ties stay open. The mark says only that
 * the step follows its majority: the label is counted anew on each reading.
 */
export function acceptMajorities(set: EvalSet): { settled: number; ties: number } {
  const disputes = stepsOf(set).filter(({ state }) => state === 'disputed');
  const settled = disputes.flatMap(({ row, step, votes }) => {
    const label = majorityOf(votes);
    return label === undefined ? [] : [{ row, step, label }];
  });
  saveLabels(set, leadAuthors.majority, settled);
  return { settled: settled.length, ties: disputes.length - settled.length };
}

/** Takes back every settlement by majority, and returns how many steps that reopens. */
export function undoMajorities(set: EvalSet): number {
  const reopened = stepsOf(set).filter(({ state }) => state === 'majority').length;
  const { lead } = votesOfSet(set);
  const cleared = set.plan.rollouts.flatMap((rollout, row) =>
    workOn(lead, rollout, leadAuthors.majority).labels.flatMap((label, step) =>
      label === null ? [] : [{ row, step, label: null }],
    ),
  );
  saveLabels(set, leadAuthors.majority, cleared);
  return reopened;
}

/** Reads "12.3", the third step of the set's twelfth rollout. */
function stepAt({ plan }: EvalSet, place: string): { row: number; step: number } {
  const [, row = -1, step = -1] = /^(\d+)\.(\d+)$/.exec(place.trim())?.map((part) => Number(part) - 1) ?? [];
  if (row >= 0 && step >= 0 && step < (plan.rollouts.at(row)?.steps ?? 0)) return { row, step };
  throw new UserError(`${plan.set.name} has no step "${place}". Write ROLLOUT.STEP, such as 12.3.`);
}

export function decideSteps(set: EvalSet, decisions: [place: string, label: StepLabel][]): void {
  saveLabels(
    set,
    leadAuthors.adjudication,
    decisions.map(([place, label]) => ({ ...stepAt(set, place), label })),
  );
}
