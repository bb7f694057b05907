import { leadMarks } from '../../domain/evalset/settlement';
import { marksIn, type Votes } from '../../domain/evalset/votes';
import { LabelLog, type Author, type Direction, type LabelChange } from '../../domain/label-log';
import { isEmptyMark, type LabelEvent, type MarkEdit, type Reverted } from '../../domain/marks';
import type { RolloutId } from '../../domain/rollout';
import { layout } from './set-folder';
import { appendVotes, pathOf, queueOf, readVotes, type VoteFile } from './vote-file';

/** Where one task's labels go, and under whose name. */
export interface Voter extends Pick<Author, 'annotator' | 'blind'> {
  file: VoteFile;
}

const histories = new Map<string, Record<Direction, LabelChange[]>>();

function historyOf({ file, annotator }: Voter): Record<Direction, LabelChange[]> {
  const key = `${pathOf(file)}\n${annotator}`;
  const history = histories.get(key) ?? { undo: [], redo: [] };
  histories.set(key, history);
  return history;
}

/**
 * A rollout's log, with a clock that is past all its events. Order across steps and authors counts here, since a
 * label lifts an earlier skip and the lead's latest label wins.
 */
function logFor(votes: Votes, rollout: RolloutId): LabelLog {
  const events = [...votes.eventsOf(rollout)];
  let now = Date.now();
  const log = new LabelLog(() => now);
  log.add(events);
  for (const { time } of events) now = Math.max(now, Date.parse(time) + 1);
  return log;
}

export function marksAt({ file, annotator }: Voter, rollout: RolloutId): LabelEvent[] {
  const marks = (file.name === layout.decisions ? leadMarks : marksIn)(readVotes(file), rollout, annotator);
  return marks.filter((mark) => !isEmptyMark(mark));
}

/** Saves all of the edits or none, without an undo entry. */
export function saveEdits({ file, ...author }: Voter, edits: Map<RolloutId, MarkEdit[]>): LabelChange[] {
  const changes: LabelChange[] = [];
  appendVotes(file, (votes) =>
    [...edits].flatMap(([rollout, ofRollout]) => {
      const edit = logFor(votes, rollout).edit({ ...author, queue: queueOf(file.set) }, rollout, ofRollout);
      changes.push(edit.change);
      return edit.events;
    }),
  );
  return changes;
}

export function editVotes(voter: Voter, rollout: RolloutId, edits: MarkEdit[]): void {
  const changes = saveEdits(voter, new Map([[rollout, edits]]));
  Object.assign(historyOf(voter), { redo: [] }).undo.push(...changes);
}

/** A change whose every step has a newer mark is dropped, so that the next undo reaches the one before it. */
export function revertVotes(voter: Voter, direction: Direction): Reverted | undefined {
  const history = historyOf(voter);
  const change = history[direction].at(-1);
  if (!change) return undefined;
  const { rollout, after } = change;
  const changed = appendVotes(voter.file, (votes) =>
    logFor(votes, rollout).revert(voter.annotator, change, direction),
  );
  history[direction].pop();
  if (changed > 0) history[direction === 'undo' ? 'redo' : 'undo'].push(change);
  return { rollout, step: after[0].step, changed, kept: after.length - changed };
}
