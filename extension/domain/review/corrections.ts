import { describeDetached, type DetachedCount } from '../label-wording';
import type { StepLabel } from '../rollout';
import { formatCount, plural } from '../wording';
import type { Authority } from './consensus';

export const neutralRules = ['keep', 'positive', 'negative'] as const;

export interface CorrectionRule {
  neutral: (typeof neutralRules)[number];
  /** `majority`, `unanimous`, or an annotator's name. */
  annotators: string;
}

export const defaultCorrectionRule: CorrectionRule = { neutral: 'keep', annotators: 'majority' };

export function authorityOf(annotators: string): Authority {
  return annotators === 'majority' || annotators === 'unanimous' ? annotators : { annotator: annotators };
}

/** What a human label does to a step. The first three change its score. */
export const effects = {
  toNegative: 'MC positive, corrected to negative',
  toPositive: 'MC not positive, corrected to positive',
  rescored: 'Same label, score set to 1 or 0',
  unchanged: 'Already has that score',
  neutral: 'Neutral, MC kept',
  disputed: 'Annotators differ, MC kept',
} as const;
export type Effect = keyof typeof effects;

/** `mc` is NaN for a step without a score, and `label` is absent where annotators differ. */
export function correct(
  mc: number,
  label: StepLabel | undefined,
  { neutral }: CorrectionRule,
): { effect: Effect; score?: number } {
  if (label === undefined) return { effect: 'disputed' };
  if (label === 0 && neutral === 'keep') return { effect: 'neutral' };
  const score = Number(label === 0 ? neutral === 'positive' : label === 1);
  if (score === mc) return { effect: 'unchanged' };
  if (mc > 0 === score > 0) return { effect: 'rescored', score };
  return { effect: score > 0 ? 'toPositive' : 'toNegative', score };
}

export function describeRule({ neutral, annotators }: CorrectionRule): string {
  const authority = authorityOf(annotators);
  const differing =
    typeof authority === 'object'
      ? `Only the labels of ${annotators} count.`
      : `Where annotators differ, ${authority === 'majority' ? 'the majority decides, and without one ' : ''}the MC score stays.`;
  const neutralStep = neutral === 'keep' ? 'keeps its MC score' : `counts as ${neutral}`;
  return `A positive label sets the score to 1, and a negative one to 0. A neutral step ${neutralStep}. ${differing}`;
}

export interface CorrectionsPreview {
  rule: CorrectionRule;
  steps: Record<Effect, number>;
  /** Those in which a score changes. */
  rollouts: number;
  detached?: DetachedCount;
}

export function describeCorrections({ steps, rollouts, detached }: CorrectionsPreview): string {
  const { toNegative, toPositive, rescored, neutral, disputed } = steps;
  return [
    `Human labels change ${plural(toNegative + toPositive + rescored, 'step')} in ${plural(rollouts, 'rollout')}:`,
    `${formatCount(toNegative)} to negative, ${formatCount(toPositive)} to positive, ${formatCount(rescored)} in score only.`,
    `MC stays on ${formatCount(neutral)} neutral and ${formatCount(disputed)} disputed.`,
    ...describeDetached(detached),
  ].join(' ');
}
