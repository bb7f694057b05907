import { compareEvents, labelsOf, skipReason, type LabelEvent } from '../marks';
import type { RolloutId, StepLabel } from '../rollout';
import { groupBy, sum, sumOf } from '../lists';

/** A file's label events, for each rollout in time order. */
export type Votes = ReadonlyMap<RolloutId, readonly LabelEvent[]>;

/** The eval set that an event was given in, and the version of its format. `queueOf` writes them. */
export function setOfEvent({ queue }: LabelEvent): { version: number; id: string; name: string } | undefined {
  const [kind, version, id, name] = queue?.split('/') ?? [];
  return kind === 'eval-set' && name ? { version: Number(version), id, name } : undefined;
}

export function votesOf(events: LabelEvent[]): Map<RolloutId, LabelEvent[]> {
  return groupBy([...events].sort(compareEvents), (event) => event.rollout);
}

/** A label, as against a note or a tag on a step that had this label already. */
function givesLabel(event: LabelEvent, events: readonly LabelEvent[]): boolean {
  const before = events
    .slice(0, events.indexOf(event))
    .findLast(({ step, annotator }) => step === event.step && annotator === event.annotator);
  const annotates = before?.label === event.label && (before.note !== event.note || before.tag !== event.tag);
  return event.label !== null && !annotates;
}

/** The latest of one person's events on each step. A skip is lifted while a label that was given after it stands. */
export function latestMarks(events: readonly LabelEvent[]): LabelEvent[] {
  const marks = new Map(events.map((event) => [event.step, event]));
  const whole = marks.get(null);
  const lifts = (event: LabelEvent): boolean =>
    !!whole && event.time > whole.time && marks.get(event.step)?.label !== null && givesLabel(event, events);
  if (whole?.skip && events.some(lifts)) marks.set(null, { ...whole, skip: undefined });
  return [...marks.values()];
}

export function marksIn(votes: Votes, rollout: RolloutId, author: string): LabelEvent[] {
  return latestMarks((votes.get(rollout) ?? []).filter((event) => event.annotator === author));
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
  return sumOf(rollouts, (id) => votes.get(id)?.length ?? 0);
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
