import { reportOn } from '../../domain/evalset/progress';
import type { SetReport } from '../../domain/evalset/reports';
import { allEvents, type Votes } from '../../domain/evalset/votes';
import { votesOfSet, type EvalSet } from './eval-set';
import { summarisePlan } from './plan-summary';
import { editedGuideline } from './publishing';

function labelTimes(votes: Votes): number[] {
  return allEvents(votes).flatMap(({ label, time }) => (label === null ? [] : [Date.parse(time)]));
}

export function setReport(set: EvalSet): SetReport {
  const { guidelines } = set.plan;
  return {
    ...reportOn(set.plan, votesOfSet(set), labelTimes),
    planned: summarisePlan(set.plan),
    guideline: { ...guidelines[guidelines.length - 1], edited: editedGuideline(set) !== undefined },
  };
}
