import { describeStale } from './score-results';
import type { ScoreSet } from './score-set';
import { plural } from './wording';

export interface ScoreExport {
  set: ScoreSet;
  /** Written with scores. */
  rollouts: number;
  /** Left out, because their scores are of other images. */
  stale: number;
}

export function describeScoreExport({ set, rollouts, stale }: ScoreExport): string {
  const written = `Wrote the scores of ${plural(rollouts, 'rollout')} by ${set.name}.`;
  return stale > 0 ? `${written} ${describeStale(stale, set.name)}` : written;
}
