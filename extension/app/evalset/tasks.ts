import { UserError } from '../../domain/errors';
import { auditAuthor, auditRows } from '../../domain/evalset/audit';
import { numberFor } from '../../domain/evalset/plan';
import { roleAt } from '../../domain/evalset/places';
import { goldAnswers } from '../../domain/evalset/progress';
import { isOpen, isSentBack, leadAuthors, leadLabels, leadSkip } from '../../domain/evalset/settlement';
import { groupBy } from '../../domain/lists';
import { marksIn, workOn } from '../../domain/evalset/votes';
import { skipReason, type LabelEvent, type MarkEdit } from '../../domain/marks';
import type { RolloutId } from '../../domain/rollout';
import type { TaskName, TaskItem, TaskView } from '../../protocol/calls/evalset';
import { rolloutView } from '../browse/rollout-view';
import type { Dataset } from '../dataset';
import { leadVoter, stepsOf } from './adjudication';
import { editVotes, marksAt, type Voter } from './voting';
import { votesOfSet, setAt, splitNamed, type EvalSet } from './eval-set';
import { rolloutsIn, assignmentAt, ownVoteFile, type Assignment } from './assignment';
import { readVotes } from './vote-file';

type Extras = Pick<TaskView, 'remarks' | 'skips'> & { alias?: string };

/** A place to label: which rollouts come up, what is shown beside them, and where the labels go. */
export interface Task {
  voter: Voter;
  /** One for each row of the editor's file. */
  rollouts: { id: RolloutId; steps: number }[];
  items: () => Omit<TaskItem, 'id'>[];
  extras: (row: number) => Extras;
  /** Without it, a step waits until the task's own author labels it. */
  waiting?: () => { row: number; step: number }[];
}

function assignmentTask(assignment: Assignment): Task {
  const { annotator, splits } = assignment.brief;
  const rollouts = rolloutsIn(assignment);
  const notes = splits.flatMap(({ verdict }) => verdict?.stepNotes ?? []);
  return {
    voter: { file: ownVoteFile(assignment), annotator, blind: true },
    rollouts,
    items: () => rollouts.map((_, row) => ({ row })),
    extras: (row) => ({
      skips: [],
      remarks: Array.from({ length: rollouts[row].steps }, (_, step) => ({
        note: notes.find((note) => note.rollout === rollouts[row].id && note.step === step)?.note,
      })),
    }),
  };
}

/** Without an annotator it gives everyone's, and says which do not count. */
function votesOn(set: EvalSet, row: number, annotator?: string): Extras {
  const { id, steps } = set.plan.rollouts[row];
  const setVotes = votesOfSet(set);
  const decided = leadLabels(setVotes.lead, id);
  const splits = set.plan.splits.filter(
    (split) => split.annotator === (annotator ?? split.annotator) && split.rows.includes(row),
  );
  const voters = splits.map((split) => {
    const marks = marksIn(setVotes.of(split.annotator), id, split.annotator);
    const aside = !annotator && isSentBack(split) ? 'sent back, so not counted' : undefined;
    return { marks: marks.map((mark) => ({ ...mark, aside })), skip: skipReason(marks, split.annotator) };
  });
  const marks = voters.flatMap((voter) => (voter.skip ? [] : voter.marks));
  return {
    skips: voters.flatMap(({ skip }) => skip ?? []).sort(),
    remarks: Array.from({ length: steps }, (_, step) => ({
      decided: decided.get(step) ?? undefined,
      votes: marks
        .filter((mark) => mark.step === step && (mark.label !== null || mark.note))
        .map(({ label, aside, tag, note }) => ({
          label,
          note: [aside, tag, note].filter(Boolean).join(': ') || undefined,
        }))
        .sort((a, b) => (b.label ?? -2) - (a.label ?? -2) || (a.note ?? '').localeCompare(b.note ?? '')),
    })),
  };
}

function leadTask(set: EvalSet, task: TaskName): Task {
  const { rollouts } = set.plan;
  const rows = [...rollouts.keys()];
  if (task.kind === 'audit') {
    const split = splitNamed(set.plan, task.split);
    return {
      rollouts,
      voter: leadVoter(set, auditAuthor(split)),
      items: () => auditRows(set.plan, split).map((row) => ({ row })),
      extras: (row) => ({
        ...votesOn(set, row, split.annotator),
        alias: `#${numberFor(set.plan, split.annotator, row)} for ${split.annotator}`,
      }),
    };
  }
  if (task.kind === 'gold') {
    const gold = rows.filter((row) => rollouts[row].gold);
    return {
      rollouts,
      voter: leadVoter(set, leadAuthors.gold),
      items: () => gold.map((row) => ({ row })),
      extras: (row) => ({
        remarks: goldAnswers(rollouts[row], votesOfSet(set)).map((label) => ({
          decided: label ?? undefined,
        })),
        skips: [],
      }),
      waiting() {
        const setVotes = votesOfSet(set);
        return gold
          .filter((row) => !rollouts[row].answers && !leadSkip(setVotes.lead, rollouts[row].id))
          .flatMap((row) =>
            goldAnswers(rollouts[row], setVotes).flatMap((label, step) =>
              label === null ? [{ row, step }] : [],
            ),
          );
      },
    };
  }
  const waiting = (): { row: number; step: number }[] =>
    stepsOf(set)
      .filter((step) => (task.kind === 'disputed' ? step.state === 'disputed' : isOpen(step)))
      .map(({ row, step }) => ({ row, step }));
  const all = (): { row: number }[] => rows.map((row) => ({ row }));
  return {
    rollouts,
    voter: leadVoter(set, leadAuthors.adjudication),
    items: task.kind === 'all' ? all : waiting,
    extras: (row) => votesOn(set, row),
    waiting,
  };
}

/** An annotator's editor has only their own task, since the lead's need the lead's file. */
export function taskAt({ paths, options }: Pick<Dataset, 'paths' | 'options'>, task: TaskName): Task {
  if (task.kind === 'assignment') return assignmentTask(assignmentAt(paths));
  if (options.blind) throw new UserError('This is hidden in blind mode.');
  return leadTask(setAt(paths), task);
}

export function stepsToDo({ voter, rollouts, items, waiting }: Task): Record<number, number[]> {
  const votes = readVotes(voter.file);
  const open =
    waiting?.() ??
    items().flatMap(({ row }) => {
      const { labels, skip } = workOn(votes, rollouts[row], voter.annotator);
      return labels.flatMap((label, step) => (label === null && !skip ? [{ row, step }] : []));
    });
  const byRow = groupBy(open, ({ row }) => row);
  return Object.fromEntries([...byRow].map(([row, steps]) => [row, steps.map(({ step }) => step)]));
}

export function taskView(dataset: Dataset, task: Task, row: number): TaskView {
  const view = rolloutView(dataset, row, true);
  if (view.id !== task.rollouts.at(row)?.id)
    throw new UserError(`${view.file} was changed after the set was planned. Restore it.`);
  // An annotator is not told the source.
  const source = roleAt(dataset.paths) === 'lead' && view.source;
  const { alias, ...extras } = task.extras(row);
  return {
    ...view,
    title: [`Rollout #${row + 1}`, alias, source].filter(Boolean).join(' · '),
    annotator: task.voter.annotator,
    marks: marksAt(task.voter, view.id),
    ...extras,
  };
}

/** Returns the rollout's marks, once the edits are on the disk. */
export function editInTask({ voter, rollouts }: Task, id: RolloutId, edits: MarkEdit[]): LabelEvent[] {
  const steps = rollouts.find((rollout) => rollout.id === id)?.steps;
  if (steps === undefined) throw new UserError('That rollout is no part of this eval set.');
  if (edits.some(({ step, label }) => (step === null ? label !== undefined : step >= steps)))
    throw new UserError('The rollout has no such step.');
  editVotes(voter, id, edits);
  return marksAt(voter, id);
}
