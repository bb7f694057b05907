import type { ScoreSet } from './score-set';
import { formatCount, plural } from './wording';

/** How the lines of a file without a set of its own were tied to rollouts. */
export type ScoreMatch = 'order' | 'rollout id' | `"${string}"`;

/** All counts are of rollouts. */
export interface ImportedSet {
  set: ScoreSet;
  rollouts: number;
  /** With an error in place of scores. */
  failed: number;
  matchedBy?: ScoreMatch;
  /** Stored, though the data set lacks them. Absent where no data set was given. */
  elsewhere?: number;
  /** Left out, because the data set lacks their ids. */
  skipped: number;
  /** Left out, because they are copies of a rollout that an earlier line gave other scores. */
  copies: number;
  /** Had other scores in the set before. */
  replaced: number;
  /** In the set before, and not in these files. */
  kept: number;
}

export interface ScoreImport {
  sets: ImportedSet[];
}

export function describeScoreImport({ sets }: ScoreImport): string {
  return sets
    .flatMap(({ set, rollouts, failed, matchedBy, elsewhere = 0, skipped, copies, replaced, kept }) => [
      `Imported ${plural(rollouts, 'rollout')} of ${set.name}${failed > 0 ? `, ${formatCount(failed)} of them without scores` : ''}.`,
      matchedBy && `They were matched by ${matchedBy}.`,
      elsewhere > 0 && `${plural(elsewhere, 'is', 'are')} not in this data set.`,
      skipped > 0 && `Left out ${plural(skipped, 'line')} that matched no rollout.`,
      copies > 0 &&
        `The data set repeats ${plural(copies, 'rollout')} that the file scores differently. The first scores were kept.`,
      replaced > 0 && `Replaced the scores of ${plural(replaced, 'rollout')}.`,
      kept > 0 && `The set also keeps ${plural(kept, 'rollout')} from before.`,
    ])
    .filter(Boolean)
    .join(' ');
}
