/** Scores that stand in for the files' own in a selection or an export. The files are never changed. */
export interface ScoreOverride {
  /** Indexes of the step columns, in any order. */
  steps: ArrayLike<number>;
  /** The score of each of those steps. NaN takes its score away. */
  scores: ArrayLike<number>;
}

/** A later override wins. Without any, the scores are not copied. */
export function overriddenScores(own: Float64Array, overrides: ScoreOverride[]): Float64Array {
  if (overrides.every(({ steps }) => steps.length === 0)) return own;
  const changed = own.slice();
  for (const { steps, scores } of overrides) {
    for (let at = 0; at < steps.length; at++) changed[steps[at]] = scores[at];
  }
  return changed;
}
