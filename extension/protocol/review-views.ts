import type { Queue } from '../domain/review/queue';
import type { RolloutView } from './views';

export interface QueueSummary {
  id: string;
  kind: Queue['kind'];
  name: string;
  /** An Estimate's seed, or a Hunt's filter. */
  detail: string;
  total: number;
  labelled: number;
  negative: number;
  skipped: number;
  /** Steps whose rollouts have left the data set. They are not in `total`. */
  missing: number;
  /** Where to go on: the first step after the latest answer that is neither labelled nor skipped. */
  next?: number;
  /** When it was made, or last answered. */
  lastActive: string;
  secondsPerLabel?: number;
}

export interface QueueItemView {
  /** Its place in the queue's file, which no change to the data set moves. */
  position: number;
  view: RolloutView;
  step: number;
  /** Why a Hunt holds the step. An Estimate gives none. */
  reasons: string[];
}

export interface EstimatePlan {
  measuredSteps: number;
  nextSeed: number;
  /** Half the width of the 95 % interval at worst: at 1/16, over the low-MC positives, and over all steps. */
  sizes: { size: number; lowest?: number; lowMc?: number; corpus?: number }[];
}
