import { leadMarks } from '../../domain/evalset/settlement';
import { marksIn } from '../../domain/evalset/votes';
import { applyEdit, isEmptyMark, type LabelEvent, type Mark, type MarkEdit } from '../../domain/marks';
import type { RolloutId } from '../../domain/rollout';
import { layout } from './set-folder';
import { appendVotes, pathOf, readVotes, type VoteFile } from './vote-file';

/** Where one task's labels go, and under whose name. */
export interface Voter {
  file: VoteFile;
  author: string;
  queue: string;
  blind: boolean;
}

interface Change {
  rollout: RolloutId;
  undo: Mark[];
  redo: Mark[];
}

const histories = new Map<string, Record<'undo' | 'redo', Change[]>>();

function historyOf({ file, author }: Voter): Record<'undo' | 'redo', Change[]> {
  const key = `${pathOf(file)}\n${author}`;
  const history = histories.get(key) ?? { undo: [], redo: [] };
  histories.set(key, history);
  return history;
}

export function marksAt({ file, author }: Voter, rollout: RolloutId): LabelEvent[] {
  const marks = (file.name === layout.decisions ? leadMarks : marksIn)(readVotes(file), rollout, author);
  return marks.filter((mark) => !isEmptyMark(mark));
}

export function saveMarks({ file, author }: Voter, marks: (Mark & { rollout: RolloutId })[]): void {
  appendVotes(file, (votes) =>
    marks.map((mark) => {
      // A new event must win even where this clock is behind the one that stamped the last.
      const last = votes.get(mark.rollout)?.at(-1);
      const time = new Date(Math.max(Date.now(), last ? Date.parse(last.time) + 1 : 0)).toISOString();
      return { ...mark, annotator: author, time };
    }),
  );
}

function apply(voter: Voter, change: Change, direction: 'undo' | 'redo'): void {
  saveMarks(
    voter,
    change[direction].map((mark) => ({ ...mark, rollout: change.rollout })),
  );
}

export function editVotes(voter: Voter, rollout: RolloutId, edits: MarkEdit[]): void {
  const { queue, blind } = voter;
  const marks = marksAt(voter, rollout);
  const undo = edits.map(
    ({ step }): Mark => marks.find((mark) => mark.step === step) ?? { step, label: null, blind, queue },
  );
  const change = {
    rollout,
    undo,
    redo: edits.map((edit, at) => applyEdit(undo[at], edit, { blind, queue })),
  };
  apply(voter, change, 'redo');
  Object.assign(historyOf(voter), { redo: [] }).undo.push(change);
}

export function revertVotes(
  voter: Voter,
  direction: 'undo' | 'redo',
): { rollout: RolloutId; step: number | null } | undefined {
  const history = historyOf(voter);
  const change = history[direction].at(-1);
  if (!change) return undefined;
  apply(voter, change, direction);
  history[direction].pop();
  history[direction === 'undo' ? 'redo' : 'undo'].push(change);
  return { rollout: change.rollout, step: change.undo[0].step };
}
