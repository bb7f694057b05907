import type { Estimate } from '../beta';
import type { MeasureName } from './noise';
import type { Prior } from './suspicion';

/** A number of steps, and the filter that opens them. */
export interface StepCount {
  count: number;
  filter: string;
}

export interface NoiseRow {
  /** "1/16" or "3–4/16". */
  name: string;
  /** The mean MC score of its sampled steps. */
  score: number;
  /** The mean pseudo-positive probability of its sampled steps. A zero has none. */
  eta?: number;
  labelled: StepCount;
  skipped: StepCount;
  positive: StepCount;
  neutral: StepCount & { share?: Estimate };
  negative: StepCount & { share?: Estimate };
}

/** A weighted share, or the strata whose lack of labels keeps it back. */
export interface WeightedShare {
  share?: Estimate;
  emptyStrata: string[];
}

export type NoiseFigures = Record<MeasureName, WeightedShare>;

export interface SourceNoise extends Pick<NoiseFigures, 'wrongLowMc' | 'mislabelled'> {
  name: string;
  labelled: StepCount;
  lowMcLabelled: StepCount;
  lowMcNegative: StepCount;
}

export interface CrossRow extends Record<'positive' | 'neutral' | 'negative', StepCount> {
  mc: 'positive' | 'zero';
  model: 'positive' | 'negative' | 'no score';
}

export interface NoiseReport {
  queues: string[];
  labelled: number;
  skipped: number;
  measuredSteps: number;
  /** False where the data set has changed since the sample was drawn. */
  current: boolean;
  /** What limits these figures, in sentences. */
  notes: string[];
  prior: Prior;
  /** The N that the curve η(k) is drawn for. */
  trials: number;
  /** "1/16 and 2/16". */
  lowMcName: string;
  /** One row for each k/N that was sampled. */
  levels: NoiseRow[];
  /** `steps` are all those of the stratum in the data set. */
  strata: (NoiseRow & { steps: StepCount })[];
  corpus: NoiseFigures;
  sources: SourceNoise[];
  cross: { model?: string; threshold: number; rows: CrossRow[] };
}

/** A random subset with the same share of each source has the corpus's figures, on average. */
export interface SubsetNoise {
  ratio: number;
  alpha: number;
  labelled: StepCount;
  /** `difference` is BIS minus random. */
  bis: Record<MeasureName, WeightedShare & { difference?: Estimate }>;
  random: NoiseFigures;
}
