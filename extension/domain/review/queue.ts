import type { LabelEvent } from '../marks';
import type { McScore, RolloutId } from '../rollout';
import type { Prior } from './suspicion';

export const maxQueueSize = 5000;

export interface QueueItem {
  rollout: RolloutId;
  step: number;
  /** As it stood when the queue was made. */
  mc: McScore;
}

/** The population that a queue was drawn from. */
export interface Frame {
  rollouts: number;
  steps: number;
  /** The measured steps in each stratum. */
  population: number[];
}

interface QueueBase {
  /** What its labels carry. */
  id: string;
  name: string;
  created: string;
  paths: string[];
  frame: Frame;
}

export interface HuntQueue extends QueueBase {
  kind: 'hunt';
  filter: string;
  prior: Prior;
  model?: { name: string; threshold: number };
  items: (QueueItem & { model?: number })[];
}

export interface EstimateQueue extends QueueBase {
  kind: 'estimate';
  seed: number;
  items: (QueueItem & { question: string; stratum: number; inclusionProbability: number })[];
}

/** A queue's steps never change once it is made. Its progress is read from the labels. */
export type Queue = HuntQueue | EstimateQueue;

export function sameFrame(left: Frame, right: Frame): boolean {
  const key = ({ rollouts, steps, population }: Frame): string => [rollouts, steps, ...population].join();
  return key(left) === key(right);
}

/** The last event of each annotator on each step of a rollout, among those given in some queues. */
export type Answers = (rollout: RolloutId) => LabelEvent[];

export type ItemState = 'labelled' | 'skipped' | 'open';

/** The label that was given first, where several annotators answered. Dropping disputes would bias a rate. */
export function answerTo({ rollout, step }: QueueItem, answers: Answers): LabelEvent | undefined {
  return answers(rollout)
    .filter((event) => event.step === step && event.label !== null)
    .sort((a, b) => a.time.localeCompare(b.time))
    .at(0);
}

export function stateOf(item: QueueItem, answers: Answers): ItemState {
  if (answerTo(item, answers)) return 'labelled';
  return answers(item.rollout).some((event) => event.skip) ? 'skipped' : 'open';
}
