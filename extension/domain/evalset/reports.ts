import type { AgreementReport } from './agreement';
import type { SplitState } from './audit';
import type { Guideline, Sampling, Verdict } from './plan';
import type { StepState } from './settlement';

export interface PlanSummary {
  asked: number;
  rollouts: number;
  questions: number;
  steps: number;
  dev: number;
  gold: number;
  /** By what the sample is balanced over. */
  strata: { name: string; rollouts: number }[];
  shares: { annotator: string; rollouts: number; steps: number; splits: number }[];
  sampling: Sampling;
}

export interface PlannedSet extends PlanSummary {
  name: string;
  /** The set's rollouts file, which the lead opens. */
  path: string;
}

export interface AnnotatorProgress {
  annotator: string;
  rollouts: number;
  /** Labelled in full, or skipped. */
  done: number;
  skipped: number;
  labelledSteps: number;
  secondsPerStep: number | null;
  /** Over the gold steps that have both an answer and their label. */
  gold: { right: number; of: number };
}

export interface SplitReport {
  name: string;
  annotator: string;
  rollouts: number;
  done: number;
  state: SplitState;
  verdict?: Verdict;
  /** The present audit's sample, and the steps of it on which the lead's own label differs. */
  audit: { rollouts: number; steps: number; differing: number; notes: number };
}

export interface SetReport {
  name: string;
  planned: PlanSummary;
  rollouts: number;
  guideline: Guideline & { edited: boolean };
  annotators: AnnotatorProgress[];
  splits: SplitReport[];
  agreement: AgreementReport;
  steps: Record<StepState, number>;
  /** The disputed steps that have no majority. */
  ties: number;
  /** The rollouts whose every step is settled. */
  ready: number;
  gold: { rollouts: number; unanswered: number };
  /** `number` is the rollout's as the annotator sees it. */
  skips: { row: number; annotator: string; number: number; reason: string }[];
  /** The rollouts that the lead has left out. */
  leadSkips: { row: number; reason: string }[];
}

/** What an annotator is shown of their own work. */
export interface AssignmentProgress {
  set: string;
  annotator: string;
  path: string;
  guideline: Guideline;
  rollouts: number;
  done: number;
  skipped: number;
  splits: { start: number; rollouts: number; state: SplitState; verdict?: Verdict }[];
}

export interface Imported {
  annotators: string[];
  read: number;
  added: number;
  /** Those that were given in another plan of this name, and fit this one. */
  ofOtherPlan: number;
}

export interface RestoredSet {
  name: string;
  files: number;
  events: number;
}

export interface Exported {
  folder: string;
  test: number;
  dev: number;
  images: number;
  leftOut: number;
  /** Those of them that the lead skipped. */
  skipped: number;
}
