import { UserError } from '../../domain/errors';
import { auditAuthor, auditRows } from '../../domain/evalset/audit';
import { numberFor } from '../../domain/evalset/plan';
import { roleAt } from '../../domain/evalset/places';
import { goldAnswers, votesBy } from '../../domain/evalset/progress';
import { isOpen, isSentBack, leadAuthors, leadLabels, leadSkip } from '../../domain/evalset/settlement';
import { groupBy } from '../../domain/lists';
import { marksIn, workOn } from '../../domain/evalset/votes';
import { skipReason, type LabelEvent, type MarkEdit } from '../../domain/marks';
import type { RolloutId } from '../../domain/rollout';
import type { DeskName, DeskStop, DeskView } from '../../protocol/calls/evalset';
import { rolloutView } from '../browse/rollout-view';
import type { Dataset } from '../dataset';
import { leadBox, stepsOf } from './adjudication';
import { editBallot, marksAt, type BallotBox } from './ballot-box';
import { ballotsOf, setAt, splitNamed, type EvalSet } from './eval-set';
import { rolloutsIn, shareAt, ownVoteFile, type Share } from './share';
import { queueOf, readVotes } from './vote-file';

type Extras = Pick<DeskView, 'remarks' | 'skips'> & { alias?: string };

/** A place to label: which rollouts come up, what is shown beside them, and where the labels go. */
export interface SetDesk {
  box: BallotBox;
  /** One for each row of the editor's file. */
  rollouts: { id: RolloutId; steps: number }[];
  stops: () => Omit<DeskStop, 'id'>[];
  extras: (row: number) => Extras;
  /** Without it, a step waits until the desk's own author labels it. */
  waiting?: () => { row: number; step: number }[];
}

function shareDesk(share: Share): SetDesk {
  const { set, annotator, splits } = share.brief;
  const rollouts = rolloutsIn(share);
  const notes = splits.flatMap(({ verdict }) => verdict?.stepNotes ?? []);
  return {
    box: { file: ownVoteFile(share), author: annotator, queue: queueOf(set), blind: true },
    rollouts,
    stops: () => rollouts.map((_, row) => ({ row })),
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
  const ballots = ballotsOf(set);
  const decided = leadLabels(ballots.lead, id);
  const splits = set.plan.splits.filter(
    (split) => split.annotator === (annotator ?? split.annotator) && split.rows.includes(row),
  );
  const voters = splits.map((split) => {
    const marks = marksIn(votesBy(ballots, split.annotator), id, split.annotator);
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

function leadDesk(set: EvalSet, desk: DeskName): SetDesk {
  const { rollouts } = set.plan;
  const rows = [...rollouts.keys()];
  if (desk.kind === 'audit') {
    const split = splitNamed(set.plan, desk.split);
    return {
      rollouts,
      box: leadBox(set, auditAuthor(split)),
      stops: () => auditRows(set.plan, split).map((row) => ({ row })),
      extras: (row) => ({
        ...votesOn(set, row, split.annotator),
        alias: `#${numberFor(set.plan, split.annotator, row)} for ${split.annotator}`,
      }),
    };
  }
  if (desk.kind === 'gold') {
    const gold = rows.filter((row) => rollouts[row].gold);
    return {
      rollouts,
      box: leadBox(set, leadAuthors.gold),
      stops: () => gold.map((row) => ({ row })),
      extras: (row) => ({
        remarks: goldAnswers(rollouts[row], ballotsOf(set)).map((label) => ({ decided: label ?? undefined })),
        skips: [],
      }),
      waiting() {
        const ballots = ballotsOf(set);
        return gold
          .filter((row) => !rollouts[row].answers && !leadSkip(ballots.lead, rollouts[row].id))
          .flatMap((row) =>
            goldAnswers(rollouts[row], ballots).flatMap((label, step) =>
              label === null ? [{ row, step }] : [],
            ),
          );
      },
    };
  }
  const waiting = (): { row: number; step: number }[] =>
    stepsOf(set)
      .filter((step) => (desk.kind === 'disputed' ? step.state === 'disputed' : isOpen(step)))
      .map(({ row, step }) => ({ row, step }));
  const all = (): { row: number }[] => rows.map((row) => ({ row }));
  return {
    rollouts,
    box: leadBox(set, leadAuthors.adjudication),
    stops: desk.kind === 'all' ? all : waiting,
    extras: (row) => votesOn(set, row),
    waiting,
  };
}

/** An annotator's editor has only their own desk, since the lead's need the lead's file. */
export function deskAt({ paths, options }: Pick<Dataset, 'paths' | 'options'>, desk: DeskName): SetDesk {
  if (desk.kind === 'share') return shareDesk(shareAt(paths));
  if (options.blind) throw new UserError('This is hidden in blind mode.');
  return leadDesk(setAt(paths), desk);
}

export function stepsToDo({ box, rollouts, stops, waiting }: SetDesk): Record<number, number[]> {
  const votes = readVotes(box.file);
  const open =
    waiting?.() ??
    stops().flatMap(({ row }) => {
      const { labels, skip } = workOn(votes, rollouts[row], box.author);
      return labels.flatMap((label, step) => (label === null && !skip ? [{ row, step }] : []));
    });
  const byRow = groupBy(open, ({ row }) => row);
  return Object.fromEntries([...byRow].map(([row, steps]) => [row, steps.map(({ step }) => step)]));
}

export function deskView(dataset: Dataset, desk: SetDesk, row: number): DeskView {
  const view = rolloutView(dataset, row, true);
  if (view.id !== desk.rollouts.at(row)?.id)
    throw new UserError(`${view.file} was changed after the set was planned. Restore it.`);
  // An annotator is not told the source.
  const source = roleAt(dataset.paths) === 'lead' && view.source;
  const { alias, ...extras } = desk.extras(row);
  return {
    ...view,
    title: [`Rollout #${row + 1}`, alias, source].filter(Boolean).join(' · '),
    annotator: desk.box.author,
    marks: marksAt(desk.box, view.id),
    ...extras,
  };
}

/** Returns the rollout's marks, once the edits are on the disk. */
export function editAtDesk({ box, rollouts }: SetDesk, id: RolloutId, edits: MarkEdit[]): LabelEvent[] {
  const steps = rollouts.find((rollout) => rollout.id === id)?.steps;
  if (steps === undefined) throw new UserError('That rollout is no part of this eval set.');
  if (edits.some(({ step, label }) => (step === null ? label !== undefined : step >= steps)))
    throw new UserError('The rollout has no such step.');
  editBallot(box, id, edits);
  return marksAt(box, id);
}
