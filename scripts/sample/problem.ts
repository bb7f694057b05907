import type { Random } from '../../extension/domain/random';

export interface SampleStep {
  text: string;
  /** Whether the step is true of the picture, which the MC score only hints at. */
  correct: boolean;
}

export interface Solution {
  steps: SampleStep[];
  answer: string;
}

/** What goes wrong in a solution: nothing, reading the picture, arithmetic, or the plan. */
export type Flaw = 'none' | 'perception' | 'calculation' | 'logic';

export interface Problem {
  name: string;
  question: string;
  /** SVG documents. */
  pictures: string[];
  solve(flaw: Flaw): Solution;
}

export const step = (text: string, correct = true): SampleStep => ({ text, correct });

export const between = (random: Random, low: number, high: number): number =>
  low + Math.floor(random() * (high - low + 1));
