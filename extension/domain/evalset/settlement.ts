import type { LabelEvent } from '../marks';
import type { RolloutId, StepLabel } from '../rollout';
import { groupBy } from '../lists';
import type { Plan, Split } from './plan';
import { compareGiven, liftSkip, marksIn, workOn, type Votes } from './votes';

/** The authors of the lead's marks. Each audit is an author too. */
export const leadAuthors = { gold: 'gold', adjudication: 'adjudication', majority: 'majority' } as const;

export interface SetVotes {
  of: (annotator: string) => Votes;
  lead: Votes;
}

/**
 * - `agreed`: everyone who did not skip the rollout gave this label.
 * - `decided`: the lead gave it.
 * - `majority`: the lead chose to follow the majority, whichever label has it now.
 * - `skipped`: the lead skipped the rollout, which leaves it out of the export.
 * - `unlabelled`: someone's label is still to come, or everyone skipped.
 * - `sent back`: one of the votes is from a split that failed its audit, and does not count.
 * - `disputed`: the votes differ, whether or not there is a majority.
 */
export const stepStates = [
  'agreed',
  'decided',
  'majority',
  'skipped',
  'unlabelled',
  'sent back',
  'disputed',
] as const;
export type StepState = (typeof stepStates)[number];

export interface SettledStep {
  state: StepState;
  /** Set only where the state is `agreed`, `decided` or `majority`. */
  label?: StepLabel;
  /** Those that count. Highest first, which says nothing of who gave them. */
  votes: StepLabel[];
}

/** Release 0.2.0 stored a majority as an adjudication with this note. One that the lead changed since is a decision. */
export function withMajorityAuthor(events: LabelEvent[]): LabelEvent[] {
  const noted = events.filter(
    ({ annotator, note }) => annotator === leadAuthors.adjudication && note === 'By majority',
  );
  const bySteps = groupBy(noted, ({ rollout, step }) => `${rollout} ${step}`);
  const untouched = new Set([...bySteps.values()].filter(({ length }) => length === 1).flat());
  return events.map((event) =>
    untouched.has(event) ? { ...event, annotator: leadAuthors.majority } : event,
  );
}

/** From all tabs, with the latest last. */
function ownMarks(lead: Votes, id: RolloutId): LabelEvent[] {
  return lead
    .marksOf(id)
    .filter(({ annotator }) => annotator !== leadAuthors.majority)
    .sort(compareGiven);
}

function wholeMark(lead: Votes, id: RolloutId): LabelEvent | undefined {
  return liftSkip(lead, ownMarks(lead, id)).findLast(({ step }) => step === null);
}

export function leadSkip(lead: Votes, id: RolloutId): string | undefined {
  return wholeMark(lead, id)?.skip;
}

/** One author's marks on the steps, and the lead's skip, which every tab shows and can take back. */
export function leadMarks(lead: Votes, id: RolloutId, author: string): LabelEvent[] {
  const whole = wholeMark(lead, id);
  const onSteps = marksIn(lead, id, author).filter(({ step }) => step !== null);
  return whole ? [...onSteps, { ...whole, annotator: author }] : onSteps;
}

export function isSentBack({ verdicts }: Split): boolean {
  return verdicts.at(-1)?.accepted === false;
}

/** Whether a step keeps the set from being exported. */
export function isOpen({ state, label }: SettledStep): boolean {
  return label === undefined && state !== 'skipped';
}

/** The lead's latest word on each step, from whichever task. */
export function leadLabels(lead: Votes, id: RolloutId): Map<number | null, StepLabel | null> {
  const given = ownMarks(lead, id).filter((mark) => mark.label !== null);
  return new Map(given.map(({ step, label }) => [step, label]));
}

/** The steps of each of the plan's rollouts. */
export function settle(plan: Plan, { of, lead }: SetVotes): SettledStep[][] {
  const holders = groupBy(
    plan.splits.flatMap((split) => split.rows.map((row) => ({ row, split }))),
    ({ row }) => row,
  );
  return plan.rollouts.map((rollout, row) => {
    const voters = (holders.get(row) ?? [])
      .map(({ split }) => ({
        failed: isSentBack(split),
        ...workOn(of(split.annotator), rollout, split.annotator),
      }))
      .filter(({ skip }) => !skip);
    const decided = leadLabels(lead, rollout.id);
    const skipped = leadSkip(lead, rollout.id);
    const following = workOn(lead, rollout, leadAuthors.majority).labels;
    return Array.from({ length: rollout.steps }, (_, step): SettledStep => {
      const votes = voters
        .flatMap(({ labels, failed }) => (failed ? [] : (labels[step] ?? [])))
        .sort((a, b) => b - a);
      if (skipped) return { state: 'skipped', votes };
      const label = decided.get(step) ?? undefined;
      if (label !== undefined) return { state: 'decided', label, votes };
      if (voters.length === 0 || voters.some(({ labels }) => labels[step] === null))
        return { state: 'unlabelled', votes };
      if (votes.length < voters.length) return { state: 'sent back', votes };
      if (new Set(votes).size === 1) return { state: 'agreed', label: votes[0], votes };
      const majority = following[step] === null ? undefined : majorityOf(votes);
      return majority === undefined
        ? { state: 'disputed', votes }
        : { state: 'majority', label: majority, votes };
    });
  });
}

/** The label with more than half of the votes. */
export function majorityOf(votes: StepLabel[]): StepLabel | undefined {
  return votes.find((label) => 2 * votes.filter((vote) => vote === label).length > votes.length);
}

/** A rollout's labels, once every step has one. */
export function finalLabels(steps: SettledStep[]): StepLabel[] | undefined {
  const labels = steps.flatMap(({ label }) => label ?? []);
  return labels.length === steps.length ? labels : undefined;
}
