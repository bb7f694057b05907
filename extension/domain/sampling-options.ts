/** How the policy model is sampled. */
export interface Decoding {
  temperature: number;
  maxTokens: number;
  /** Added to a question that does not say itself how to give the answer. */
  instruction: string;
}

export interface ServerOptions extends Decoding {
  endpoint: string;
  model: string;
  key?: string;
  /** The most requests that are under way at once. */
  concurrency: number;
}

export interface GenerationOptions {
  solutions: number;
  continuations: number;
  maxSteps: number;
  earlyStop: boolean;
}

export const samplingDefaults = {
  temperature: 1,
  maxTokens: 2048,
  instruction:
    'Solve the problem step by step, with a blank line between steps. End with a line of the form "Final answer: ...".',
  concurrency: 16,
  solutions: 4,
  continuations: 16,
  maxSteps: 12,
  earlyStop: false,
  remeasureContinuations: 64,
};

/** The least and the most. At temperature 0 all continuations would be the same. */
export const samplingLimits = {
  temperature: [0.01, 2],
  maxTokens: [1, 1_000_000],
  concurrency: [1, 1024],
  solutions: [1, 1024],
  continuations: [1, 4096],
  maxSteps: [1, 1000],
} as const;

/** Counts are kept apart by this name, since another model or temperature has another rate of success. */
export function policyName({ model, temperature }: Pick<ServerOptions, 'model' | 'temperature'>): string {
  return temperature === 1 ? model : `${model} at temperature ${temperature}`;
}
