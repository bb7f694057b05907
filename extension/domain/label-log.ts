import { groupBy } from './lists';
import { applyEdit, compareEvents, isEmptyMark, type LabelEvent, type Mark, type MarkEdit } from './marks';
import type { RolloutId } from './rollout';

// The rules of labels, whatever stores them. A storage appends the events that the log makes, and then adds them.

/** Who writes, and where. */
export interface Author extends Pick<LabelEvent, 'annotator' | 'blind' | 'queue'> {
  /** The scopes whose marks the view shows as its own, where they are more than its queue's. */
  pool?: readonly string[];
}

/** A mark as an undo entry keeps it. One without a time was never stored, or comes from format version 1. */
export type PastMark = Mark & Partial<Pick<LabelEvent, 'time' | 'since'>>;

/** One action, as the marks of its steps before and after it. */
export interface LabelChange {
  rollout: RolloutId;
  before: PastMark[];
  after: PastMark[];
}

export type Direction = 'undo' | 'redo';

/* eslint-disable no-restricted-globals -- These convert times, and read no clock. */
const isoTime = (milliseconds: number): string => new Date(milliseconds).toISOString();
const millisecondsOf = (time: string): number => Date.parse(time);
/* eslint-enable no-restricted-globals */

const sharedScope = '';
const beforeAll = isoTime(0);
/** Clocks that differ by less than this are taken to be right. */
const clockSlackMilliseconds = 5 * 60_000;

/** An Estimate and an eval set show only their own marks. The list and Hunts show, and so share, the current ones. */
function scopeOf({ queue }: Pick<Mark, 'queue'>): string {
  return queue && /^(estimate-|eval-set\/)/.test(queue) ? queue : sharedScope;
}

const slotOf = ({ step, annotator }: LabelEvent): string => `${step} ${annotator}`;
export const givenAt = ({ since, time }: PastMark): string | undefined => since ?? time;

/**
 * Sorts one person's events on one step as they happened. That is time order, except that a date in the future is
 * known to be wrong: such an event comes straight after the one that its writer knew, or else first.
 */
function inOrderDone(events: LabelEvent[], horizon: string): LabelEvent[] {
  const byTime = events.toSorted(compareEvents);
  if (byTime[byTime.length - 1].time <= horizon) return byTime;
  const ranks = new Map<string, string>();
  const ranked = byTime.map((event, at) => {
    const { time, after } = event;
    // Format version 1 marked a correction only by dating it a millisecond after what it corrected.
    const corrects = !after && at > 0 && millisecondsOf(time) - millisecondsOf(byTime[at - 1].time) === 1;
    const known = after && (after <= horizon ? after : ranks.get(after));
    const rank = time <= horizon || corrects ? time : (known ?? beforeAll);
    ranks.set(time, rank);
    return { event, rank: millisecondsOf(rank) };
  });
  return ranked.sort((a, b) => a.rank - b.rank).map(({ event }) => event);
}

/** The last event of each scope, from the one whose mark was given first to the one given last. */
function lastOfEachScope(ordered: LabelEvent[]): LabelEvent[] {
  const place = (event: LabelEvent): number =>
    event.since ? ordered.findLastIndex(({ time }) => time === event.since) : ordered.indexOf(event);
  return [...new Map(ordered.map((event) => [scopeOf(event), event])).values()].sort(
    (a, b) => place(a) - place(b),
  );
}

/** A shared mark was made in sight of the earlier ones, and replaces them. Any other adds to them and clears nothing. */
function combine(earlier: LabelEvent, later: LabelEvent): LabelEvent {
  if (scopeOf(later) === sharedScope)
    return later.label === earlier.label ? { ...later, queue: later.queue ?? earlier.queue } : later;
  const { tag = later.tag, note = later.note, skip = later.skip } = earlier;
  return { ...(later.label === null && earlier.label !== null ? earlier : later), tag, note, skip };
}

function isSameMark(stored: PastMark, expected: PastMark): boolean {
  const fields = ['label', 'tag', 'note', 'skip'] as const;
  const given = givenAt(expected);
  return fields.every((field) => stored[field] === expected[field]) && (!given || given === givenAt(stored));
}

/** Label events, keyed by rollout, step, annotator and scope. The same events give the same marks in any order. */
export class LabelLog {
  /** Each person's events on each step are in the order in which they were done. */
  private readonly events = new Map<RolloutId, LabelEvent[]>();
  private readonly marks = new Map<RolloutId, LabelEvent[]>();
  private readonly labelCounts = new Map<string, number>();

  constructor(private readonly now: () => number) {}

  /** The current mark of each annotator on each step, cleared ones included. */
  get current(): ReadonlyMap<RolloutId, readonly LabelEvent[]> {
    return this.marks;
  }

  /** How many steps each annotator has labelled. */
  get counts(): ReadonlyMap<string, number> {
    return this.labelCounts;
  }

  add(events: LabelEvent[]): void {
    const horizon = isoTime(this.now() + clockSlackMilliseconds);
    for (const [rollout, added] of groupBy(events, (event) => event.rollout)) {
      const slots = [...groupBy([...this.eventsOf(rollout), ...added], slotOf).values()].map((slot) =>
        slot.length === 1 ? slot : inOrderDone(slot, horizon),
      );
      this.count(rollout, -1);
      this.events.set(rollout, slots.flat());
      this.marks.set(
        rollout,
        slots.map((slot) => (slot.length === 1 ? slot[0] : lastOfEachScope(slot).reduce(combine))),
      );
      this.count(rollout, 1);
    }
  }

  eventsOf(rollout: RolloutId): readonly LabelEvent[] {
    return this.events.get(rollout) ?? [];
  }

  /** The current marks, or with `scopes` the last that were made in those. */
  marksOf(rollout: RolloutId, scopes?: readonly string[]): readonly LabelEvent[] {
    if (!scopes) return this.marks.get(rollout) ?? [];
    const events = this.eventsOf(rollout).filter((event) => scopes.includes(scopeOf(event)));
    return [...groupBy(events, slotOf).values()].map((slot) =>
      lastOfEachScope(slot).reduce((_, last) => last),
    );
  }

  /** The events that carry out some edits, and the entry that undoes them. Each step may be edited once. */
  edit(author: Author, rollout: RolloutId, edits: MarkEdit[]): { events: LabelEvent[]; change: LabelChange } {
    const { annotator, blind, pool } = author;
    const isShared = scopeOf(author) === sharedScope;
    const shown = this.marksOf(rollout, isShared ? undefined : (pool ?? [scopeOf(author)]));
    const events = edits.map((edit) => {
      const old = shown.find((mark) => mark.step === edit.step && mark.annotator === annotator);
      // Within a pool a mark is changed where it was made, or the old one would stay current.
      const { queue } = !isShared && old && !isEmptyMark(old) ? old : author;
      const mark = applyEdit(old ?? { step: edit.step, label: null, blind }, edit, { blind, queue });
      // A note must not lift its label over one that was given later in another scope.
      const keepsLabel = !isShared && old && old.label !== null && edit.label === undefined;
      const inScope = scopeOf(mark) === scopeOf({ queue }) ? mark : { ...mark, queue };
      return this.stamp(rollout, annotator, inScope, keepsLabel ? givenAt(old) : undefined);
    });
    const before = events.map(
      (event) => this.lastInScope(rollout, annotator, event) ?? { ...emptied(event), since: beforeAll },
    );
    return { events, change: { rollout, before, after: events } };
  }

  /** The events that undo or redo a change. A step that has been marked again since is left as it is. */
  revert(annotator: string, { rollout, before, after }: LabelChange, direction: Direction): LabelEvent[] {
    return after.flatMap((made, at) => {
      // Format version 1 kept the current mark here, which may be another scope's.
      const old = scopeOf(before[at]) === scopeOf(made) ? before[at] : emptied(made);
      const [from, to] = direction === 'undo' ? [made, old] : [old, made];
      const stored = this.lastInScope(rollout, annotator, made);
      if (!stored || !isSameMark(stored, from)) return [];
      return this.stamp(rollout, annotator, to, givenAt(to) ?? (to === old ? beforeAll : undefined));
    });
  }

  private lastInScope(rollout: RolloutId, annotator: string, like: Mark): LabelEvent | undefined {
    return this.eventsOf(rollout).findLast(
      (event) =>
        event.step === like.step && event.annotator === annotator && scopeOf(event) === scopeOf(like),
    );
  }

  private stamp(rollout: RolloutId, annotator: string, mark: Mark, since?: string): LabelEvent {
    const known = this.eventsOf(rollout).filter(
      (event) => event.step === mark.step && event.annotator === annotator,
    );
    // It must come last even where this clock is behind the one that stamped another.
    const time = known.reduce(
      (latest, event) => Math.max(latest, millisecondsOf(event.time) + 1),
      this.now(),
    );
    const after = known.at(-1)?.time;
    return { ...mark, rollout, annotator, time: isoTime(time), after, since };
  }

  private count(rollout: RolloutId, sign: 1 | -1): void {
    for (const { annotator, label } of this.marksOf(rollout))
      this.labelCounts.set(annotator, (this.labelCounts.get(annotator) ?? 0) + (label === null ? 0 : sign));
  }
}

function emptied({ step, blind, queue }: Mark): Mark {
  return { step, label: null, blind, queue };
}
