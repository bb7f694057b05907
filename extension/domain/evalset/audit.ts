import { seededRandom, shuffle } from '../random';
import { splitName, type Plan, type Split, type Verdict } from './plan';
import { countEvents, type Votes } from './votes';

const auditShare = 0.1;

/** `changed` follows a verdict of either kind, and calls for another look. */
export type SplitState = 'labelling' | 'to audit' | 'accepted' | 'sent back' | 'changed';

export function splitEvents(plan: Plan, split: Split, votes: Votes): number {
  return countEvents(
    votes,
    split.rows.map((row) => plan.rollouts[row].id),
  );
}

export function splitState(verdict: Verdict | undefined, events: number, done: boolean): SplitState {
  if (!verdict) return done ? 'to audit' : 'labelling';
  if (events > verdict.events) return 'changed';
  return verdict.accepted ? 'accepted' : 'sent back';
}

/**
 * Until a split is accepted, sending it back again keeps the earlier notes, which the annotator may not have seen.
 * A verdict that adds nothing, as a double click gives, is none.
 */
export function nextVerdict(last: Verdict | undefined, given: Verdict): Verdict | undefined {
  if (last?.accepted !== given.accepted) return given;
  const unchanged = last.events === given.events;
  if (unchanged && last.note.includes(given.note) && given.stepNotes.length === 0) return undefined;
  if (given.accepted) return given;
  const notes = last.note.includes(given.note) ? [last.note] : [unchanged ? last.note : '', given.note];
  const onSteps = [...last.stepNotes, ...given.stepNotes].map(
    (each) => [`${each.rollout} ${each.step}`, each] as const,
  );
  return { ...given, note: notes.filter(Boolean).join('\n'), stepNotes: [...new Map(onSteps).values()] };
}

/** A split that was sent back gets a new sample, or mending only the noted steps would pass. */
function roundOf(split: Split): number {
  return split.verdicts.filter((verdict) => !verdict.accepted).length;
}

/** The author of the lead's marks in this split's present audit. */
export function auditAuthor(split: Split): string {
  return `audit ${splitName(split)} round ${roundOf(split) + 1}`;
}

/**
 * A tenth of the split, rounded up, whatever anyone voted. Gold items are passed over where there are others:
 * they are checked already, and a note on one would give its answer away.
 */
export function auditRows(plan: Plan, split: Split): number[] {
  const ordinary = split.rows.filter((row) => !plan.rollouts[row].gold);
  const rows = ordinary.length > 0 ? ordinary : [...split.rows];
  const count = Math.min(rows.length, Math.ceil(split.rows.length * auditShare - 1e-9));
  const seed = plan.options.seed + 1009 * (plan.splits.indexOf(split) + 1) + roundOf(split);
  return shuffle(rows, seededRandom(seed), count).slice(0, count);
}
