import type { Job } from '../domain/job';
import type { Batch, BatchResult } from '../protocol/scorer-child';
import type { ProtocolChoice } from './prompts/protocol-choice';

/** Where scores are being computed. */
export interface Device {
  /** Such as "GPU through CUDA, fp16". What follows the first comma is detail. */
  name: string;
  /** Whether this machine's CPU does the work. */
  onCpu: boolean;
  /** Why each better way is not in use. */
  refusals: string[];
}

/** A model that is ready to score. */
export interface Scorer {
  readonly device: Device;
  /** All that decides a score, apart from the protocol. It holds nothing of the machine, so that shards merge. */
  readonly identity: unknown;
  /** Tells this set of scores from the same model's others, such as "fp16". */
  readonly variant: string;
  readonly seesImages: boolean;
  /** False after a crash or a close. */
  readonly alive: boolean;
  /** How many batches to send ahead. */
  readonly lookahead: number;
  /** A scorer that shares its device with others withdraws the batch when `signal` aborts. */
  score: (batch: Batch, signal?: AbortSignal) => Promise<BatchResult>;
  close: () => void;
}

/** A model, how it is asked, and what runs it: this machine or a server. */
export interface Backend extends ProtocolChoice {
  name: string;
  /** The folder or the servers. */
  location: string;
  architecture: string;
  /** How images are sized, in words. */
  images: string;
  /** The line that has vLLM run a model that is on this machine. */
  serveCommand?: string;
  /** Equal for two back ends of which one can stand in for the other. */
  key: string;
  /** A second start runs where the first did, since another precision would be another score set. */
  start: (job: Job) => Promise<Scorer>;
}
