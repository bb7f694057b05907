import { givenAt, type LabelLog } from '../label-log';
import { compareEvents, labelsOf, skipReason, type LabelEvent } from '../marks';
import type { RolloutId, StepLabel } from '../rollout';
import { sum, sumOf } from '../lists';

/** A vote file's label events. */
export type Votes = Pick<LabelLog, 'current' | 'eventsOf' | 'marksOf'>;

/** The eval set that an event was given in, and the version of its format. `queueOf` writes them. */
export function setOfEvent({ queue }: LabelEvent): { version: number; id: string; name: string } | undefined {
  const [kind, version, id, name] = queue?.split('/') ?? [];
  return kind === 'eval-set' && name ? { version: Number(version), id, name } : undefined;
}

export function allEvents(votes: Votes): LabelEvent[] {
  return [...votes.current.keys()].flatMap((rollout) => votes.eventsOf(rollout));
}

/** In the order in which they were given. A note or an undo does not make a mark newer. */
export function compareGiven(left: LabelEvent, right: LabelEvent): number {
  const [a = '', b = ''] = [givenAt(left), givenAt(right)];
  return a === b ? compareEvents(left, right) : a < b ? -1 : 1;
}

/** The event that gave a mark its label. Release 0.2.0 did not record that where it added a note or a tag. */
function labelling(votes: Votes, mark: LabelEvent): LabelEvent {
  const events = votes
    .eventsOf(mark.rollout)
    .filter(({ step, annotator }) => step === mark.step && annotator === mark.annotator);
  const annotates = ({ label, note, tag, since }: LabelEvent, before?: LabelEvent): boolean =>
    !since && before?.label === label && (before.note !== note || before.tag !== tag);
  return events.findLast((event, at) => !annotates(event, events[at - 1])) ?? mark;
}

/** One person's marks on a rollout, less a skip that a later label has lifted. */
export function liftSkip(votes: Votes, marks: LabelEvent[]): LabelEvent[] {
  const isLifted = (skip: LabelEvent): boolean =>
    marks.some((mark) => mark.label !== null && compareGiven(labelling(votes, mark), skip) > 0);
  return marks.map((mark) => (mark.skip && isLifted(mark) ? { ...mark, skip: undefined } : mark));
}

export function marksIn(votes: Votes, rollout: RolloutId, author: string): LabelEvent[] {
  return liftSkip(
    votes,
    votes.marksOf(rollout).filter(({ annotator }) => annotator === author),
  );
}

export interface Work {
  /** All null where the rollout was skipped: someone who did not understand it has no vote. */
  labels: (StepLabel | null)[];
  skip?: string;
  done: boolean;
}

export function workOn(votes: Votes, { id, steps }: { id: RolloutId; steps: number }, author: string): Work {
  const marks = marksIn(votes, id, author);
  const skip = skipReason(marks, author);
  const labels = labelsOf(skip ? [] : marks, author, steps);
  return { labels, skip, done: !!skip || !labels.includes(null) };
}

export function countEvents(votes: Votes, rollouts: RolloutId[]): number {
  return sumOf(rollouts, (id) => votes.eventsOf(id).length);
}

/** A longer gap between two labels is a break, and not time spent. */
const breakSeconds = 300;

/** The mean time from one label to the next, breaks aside. `times` are in milliseconds. */
export function secondsPerStep(times: number[]): number | null {
  const sorted = [...times].sort((a, b) => a - b);
  const gaps = sorted
    .slice(1)
    .map((time, at) => (time - sorted[at]) / 1000)
    .filter((gap) => gap <= breakSeconds);
  return gaps.length === 0 ? null : sum(gaps) / gaps.length;
}
