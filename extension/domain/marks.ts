import type { RolloutId, StepLabel } from './rollout';

export const maxNoteLength = 10_000;

export const errorTags = ['perception', 'calculation', 'logic', 'wrong-reference'] as const;
export type ErrorTag = (typeof errorTags)[number];

/** All that one annotator says of one step, or of the whole rollout where `step` is null. */
export interface Mark {
  step: number | null;
  label: StepLabel | null;
  tag?: ErrorTag;
  note?: string;
  /** Why the rollout was skipped. */
  skip?: string;
  /** Whether MC scores, model scores and others' labels were hidden when the label was given. */
  blind: boolean;
  /** The review queue or eval set in which the label was given. */
  queue?: string;
}

/** Each event holds the whole mark, so the last one for a rollout, step, annotator and scope is its present state. */
export interface LabelEvent extends Mark {
  rollout: RolloutId;
  annotator: string;
  /** ISO 8601 in UTC with milliseconds, so that text order is time order. */
  time: string;
  /** The time of the last event that its writer knew on this step. It orders the two where a clock was wrong. */
  after?: string;
  /** The time of the earlier event whose mark this one restores or keeps, and whose rank among scopes it takes. */
  since?: string;
}

/** A field that is left out keeps its value, and null clears it. */
export interface MarkEdit {
  step: number | null;
  label?: StepLabel | null;
  tag?: ErrorTag | null;
  note?: string | null;
  skip?: string | null;
}

export function applyEdit(before: Mark, edit: MarkEdit, origin: Pick<Mark, 'blind' | 'queue'>): Mark {
  // A later note or tag must not change the record of how the label itself was given.
  const { blind, queue } = edit.label === undefined && before.label !== null ? before : origin;
  const pick = <Value>(edited: Value | null | undefined, kept?: Value): Value | undefined =>
    edited === undefined ? kept : edited || undefined;
  return {
    step: edit.step,
    label: edit.label === undefined ? before.label : edit.label,
    tag: pick(edit.tag, before.tag),
    note: pick(edit.note, before.note),
    skip: pick(edit.skip, before.skip),
    blind,
    queue,
  };
}

export function isEmptyMark({ label, tag, note, skip }: Mark): boolean {
  return label === null && !tag && !note && !skip;
}

/** One annotator's label for each step, with null where there is none. */
export function labelsOf(
  marks: readonly LabelEvent[],
  annotator: string,
  steps: number,
): (StepLabel | null)[] {
  const labels = new Array<StepLabel | null>(steps).fill(null);
  for (const mark of marks) {
    if (mark.annotator === annotator && mark.step !== null && mark.step < steps)
      labels[mark.step] = mark.label;
  }
  return labels;
}

export function skipReason(marks: readonly LabelEvent[], annotator: string): string | undefined {
  return marks.find((mark) => mark.annotator === annotator && mark.skip)?.skip;
}

/** The order of keys is fixed: equal events must give equal lines, for git and for merging. */
export function labelEventLine(event: LabelEvent): string {
  const { rollout, step, label, annotator, time, blind, tag, note, skip, queue, after, since } = event;
  return JSON.stringify({
    rollout,
    step,
    label,
    annotator,
    time,
    blind,
    tag,
    note,
    skip,
    queue,
    after,
    since,
  });
}

/** Time order, with ties broken by content, so that merged labels come out the same in any order of import. */
export function compareEvents(left: LabelEvent, right: LabelEvent): number {
  const [a, b] =
    left.time === right.time ? [labelEventLine(left), labelEventLine(right)] : [left.time, right.time];
  return a < b ? -1 : Number(a > b);
}

/** What an undo or a redo did. */
export interface Reverted {
  rollout: RolloutId;
  step: number | null;
  /** How many of the action's steps it changed, and how many it left because they have a newer mark. */
  changed: number;
  kept: number;
}

/** What is left of some edits once later ones have replaced their fields. */
export function editsLeftBy(earlier: MarkEdit[], later: MarkEdit[]): MarkEdit[] {
  return earlier.flatMap(({ step, ...fields }) => {
    const replaced = later.filter((edit) => edit.step === step).flatMap((edit) => Object.keys(edit));
    const left = Object.entries(fields).filter(([field]) => !replaced.includes(field));
    return left.length > 0 ? { ...Object.fromEntries(left), step } : [];
  });
}
