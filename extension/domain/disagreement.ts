/** `mc-positive` suggests a lucky continuation; `mc-zero`, a hard problem or a wrong reference answer. */
export type Disagreement = 'mc-positive' | 'mc-zero';

/** NaN stands for a step that was not sampled or not scored, and such a step never disagrees. */
export function disagreementOf(
  measuredMc: number,
  model: number,
  threshold: number,
): Disagreement | undefined {
  if (measuredMc > 0 && model < threshold) return 'mc-positive';
  return measuredMc <= 0 && model >= threshold ? 'mc-zero' : undefined;
}

/** How far past the threshold the model stands against MC: 0 at the threshold, 1 at certainty, NaN if they agree. */
export function disagreementStrength(measuredMc: number, model: number, threshold: number): number {
  const direction = disagreementOf(measuredMc, model, threshold);
  if (!direction) return NaN;
  return direction === 'mc-positive' ? 1 - model / threshold : (model - threshold) / (1 - threshold || 1);
}
