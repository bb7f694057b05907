import { labelsOf } from '../marks';
import type { StepLabel } from '../rollout';
import { measureAgreement, type AgreementReport } from './agreement';
import { auditAuthor, auditRows, splitEvents, splitState } from './audit';
import { groupBy, sumOf } from '../lists';
import { rowsOf, splitName, type Plan, type PlannedRollout, type Split, type Verdict } from './plan';
import type { AnnotatorProgress, SetReport, SplitReport } from './reports';
import {
  finalLabels,
  leadLabels,
  leadSkip,
  majorityOf,
  settle,
  stepStates,
  type SetVotes,
} from './settlement';
import { marksIn, secondsPerStep, workOn, type Votes } from './votes';

/** The lead's latest label from any tab, as in the export, and else the answer in the file of gold items. */
export function goldAnswers(
  { id, steps, answers }: PlannedRollout,
  { lead }: SetVotes,
): (StepLabel | null)[] {
  const decided = leadLabels(lead, id);
  return Array.from({ length: steps }, (_, step) => decided.get(step) ?? answers?.[step] ?? null);
}

/** The steps that both lists label, and how many of them alike. */
function compare(pairs: (StepLabel | null)[][][]): { right: number; of: number } {
  const alike = pairs.flatMap(([ours, theirs]) =>
    ours.flatMap((label, step) => (label === null || theirs[step] === null ? [] : [label === theirs[step]])),
  );
  return { right: alike.filter(Boolean).length, of: alike.length };
}

function progressOf(plan: Plan, setVotes: SetVotes, annotator: string, times: number[]): AnnotatorProgress {
  const work = rowsOf(plan, annotator).map((row) => ({
    rollout: plan.rollouts[row],
    ...workOn(setVotes.of(annotator), plan.rollouts[row], annotator),
  }));
  const gold = work.filter(({ rollout }) => rollout.gold && !leadSkip(setVotes.lead, rollout.id));
  return {
    annotator,
    rollouts: work.length,
    done: work.filter(({ done }) => done).length,
    skipped: work.filter(({ skip }) => skip).length,
    labelledSteps: sumOf(work, ({ labels }) => labels.filter((label) => label !== null).length),
    secondsPerStep: secondsPerStep(times),
    gold: compare(gold.map(({ rollout, labels }) => [goldAnswers(rollout, setVotes), labels])),
  };
}

/** What the lead has written on the steps of a split's present audit. */
export function auditNotes(plan: Plan, split: Split, lead: Votes): Verdict['stepNotes'] {
  return auditRows(plan, split)
    .flatMap((row) => marksIn(lead, plan.rollouts[row].id, auditAuthor(split)))
    .flatMap(({ rollout, step, note }) => (note && step !== null ? [{ rollout, step, note }] : []));
}

function splitReport(plan: Plan, setVotes: SetVotes, split: Split): SplitReport {
  const { annotator, rows, verdicts } = split;
  const votes = setVotes.of(annotator);
  const done = rows.filter((row) => workOn(votes, plan.rollouts[row], annotator).done).length;
  const sample = auditRows(plan, split).map((row) => plan.rollouts[row]);
  const { right, of } = compare(
    sample.map((rollout) => [
      labelsOf(marksIn(setVotes.lead, rollout.id, auditAuthor(split)), auditAuthor(split), rollout.steps),
      workOn(votes, rollout, annotator).labels,
    ]),
  );
  return {
    ...{ name: splitName(split), annotator, rollouts: rows.length, done, verdict: verdicts.at(-1) },
    state: splitState(verdicts.at(-1), splitEvents(plan, split, votes), done === rows.length),
    audit: {
      rollouts: sample.length,
      steps: sumOf(sample, ({ steps }) => steps),
      differing: of - right,
      notes: auditNotes(plan, split, setVotes.lead).length,
    },
  };
}

/** From the annotators' own labels: nothing that the lead decides moves it. */
function agreementIn(plan: Plan, setVotes: SetVotes): AgreementReport {
  const { annotators } = plan.options;
  const rated = plan.rollouts
    .filter(({ part }) => part !== 'none')
    .map((rollout) => ({
      ...rollout,
      votes: annotators.map((name) => workOn(setVotes.of(name), rollout, name).labels),
    }));
  return measureAgreement(annotators, rated);
}

/** `labelTimes` gives the moments, in milliseconds, at which an annotator gave a label. */
export function reportOn(
  plan: Plan,
  setVotes: SetVotes,
  labelTimes: (votes: Votes) => number[],
): Omit<SetReport, 'guideline' | 'planned'> {
  const { annotators } = plan.options;
  const settled = settle(plan, setVotes).filter((_, row) => plan.rollouts[row].part !== 'none');
  const byState = groupBy(settled.flat(), ({ state }) => state);
  const gold = plan.rollouts.filter((rollout) => rollout.gold && !leadSkip(setVotes.lead, rollout.id));
  return {
    name: plan.set.name,
    rollouts: settled.length,
    annotators: annotators.map((name) => progressOf(plan, setVotes, name, labelTimes(setVotes.of(name)))),
    splits: plan.splits.map((split) => splitReport(plan, setVotes, split)),
    agreement: agreementIn(plan, setVotes),
    steps: Object.fromEntries(
      stepStates.map((state) => [state, byState.get(state)?.length ?? 0]),
    ) as SetReport['steps'],
    ties: (byState.get('disputed') ?? []).filter(({ votes }) => majorityOf(votes) === undefined).length,
    ready: settled.filter(finalLabels).length,
    gold: {
      rollouts: gold.length,
      unanswered: gold.filter((each) => !each.answers && goldAnswers(each, setVotes).includes(null)).length,
    },
    leadSkips: plan.rollouts.flatMap(({ id, part }, row) => {
      const reason = part !== 'none' && leadSkip(setVotes.lead, id);
      return reason ? [{ row, reason }] : [];
    }),
    skips: annotators.flatMap((annotator) =>
      rowsOf(plan, annotator).flatMap((row, at) => {
        const { skip } = workOn(setVotes.of(annotator), plan.rollouts[row], annotator);
        return skip ? [{ row, annotator, number: at + 1, reason: skip }] : [];
      }),
    ),
  };
}
