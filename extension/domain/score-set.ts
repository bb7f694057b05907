import type { RolloutId } from './rollout';

/** One model's scores under one protocol, or one imported file's. */
export interface ScoreSet {
  /** The same wherever the same model and protocol are run, so that shards merge. */
  key: string;
  name: string;
  /** A `baseline` is an untrained judge, and `synthetic` scores come from no model at all. */
  kind: 'model' | 'baseline' | 'imported' | 'synthetic';
  /** What a score means, such as "cumulative: P(all steps so far are correct)". */
  meaning?: string;
}

export interface ListedScoreSet extends ScoreSet {
  /** When its first score was stored, in ISO 8601. Format version 1 did not record it. */
  created?: string;
  /** The file that it was imported from. */
  origin?: string;
  /** Those with scores, in all of the project's data sets. */
  rollouts: number;
}

/** P(correct) for each step, or why there is none. */
export type ScoreOutcome = { scores: number[]; error?: undefined } | { scores?: undefined; error: string };

/** The digest is of the image files that the model read. It is absent where it read none, or where that is not known. */
export type ScoreResult = ScoreOutcome & { imageDigest?: string };

export type RolloutScores = { rollout: RolloutId } & ScoreResult;
