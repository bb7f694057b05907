import type { McScore } from './rollout';

/** The generator writes 0 of 0 for the steps after an early stop. Their score of 0 was never measured. */
export function isSampled(mc: McScore): boolean {
  return mc.total !== 0;
}

export function isLowMc(score: number, cutoff: number): boolean {
  return score > 0 && score <= cutoff;
}

/** "3/16" where the counts are known and agree with the score, else the score. */
export function formatMc({ score, correct, total }: McScore): string {
  const counted = correct !== undefined && total && Math.abs(correct / total - score) < 0.005;
  return counted ? `${correct}/${total}` : String(Number(score.toFixed(3)));
}
