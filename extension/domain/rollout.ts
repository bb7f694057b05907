/** 1 is correct, −1 is wrong, and 0 holds no reasoning. An unlabelled step has no value at all. */
export type StepLabel = 1 | 0 | -1;

export const labelNames = { '1': 'positive', '0': 'neutral', '-1': 'negative' } as const;

export interface McScore {
  score: number;
  /** k and N, where the file gives them. N = 0 means that the step was never sampled. */
  correct?: number;
  total?: number;
}

export interface Step {
  text: string;
  mc?: McScore;
  /** The label that the data set itself carries. */
  fileLabel?: StepLabel;
  /** A model's score that the data set itself carries, as Best-of-N files do. */
  fileScore?: number;
}

export interface Rollout {
  question: string;
  /** The question as it was sent to the policy, where that differs. */
  prompt?: string;
  /** Paths as the file spells them. */
  images: string[];
  /** Other spellings of the same images, in the same order. */
  alternativeImages?: string[];
  answer?: string;
  steps: Step[];
  /** The whole solution, where the file keeps it beside the steps. */
  response?: string;
  /** Set where a row names its own source. Otherwise the file is the source. */
  source?: string;
  policyModel?: string;
  /** Whether the final answer is right, where the file says so. */
  outcome?: boolean;
}

/** 32 hexadecimal digits of a hash of the question, the image paths and the steps. */
export type RolloutId = string;

/** What a rollout's id is made from. */
export type RolloutText = Pick<Rollout, 'question' | 'images'> & { steps: { text: string }[] };
