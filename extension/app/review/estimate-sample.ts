import type { Job } from '../../domain/job';
import type { LabelEvent } from '../../domain/marks';
import type { Observation } from '../../domain/review/noise';
import { answerTo, sameFrame, stateOf, type Answers, type EstimateQueue } from '../../domain/review/queue';
import type { Dataset } from '../dataset';
import { stratumCountsOf } from './stratum-counts';
import { queuesOf } from './queue-files';
import { answersIn } from './queue-progress';
import { rowsOfItems } from './queue-rows';

export interface SampledStep extends Observation {
  /** Its row, and its index in the step columns. Both are absent where the step has left the data set. */
  row?: number;
  index?: number;
}

export interface EstimateSample {
  queues: EstimateQueue[];
  /** Whether the queues were drawn from the data set as it is now. */
  current: boolean;
  /** Queues of other states of the data set, which have other weights. */
  leftOut: EstimateQueue[];
  population: number[];
  steps: SampledStep[];
  /** Open steps before the furthest label. They are not in `steps`, where their strata would give their scores away. */
  passedOver: number;
  /** How many of the labels were given after the step's scores had been shown. */
  notBlind: number;
}

type Served = EstimateQueue['items'][number] & { answer?: LabelEvent; open: boolean };

/** The part of a queue that has been served: up to its furthest label, and on over steps that need none. */
function servedPart(queue: EstimateQueue, answers: Answers): EstimateQueue['items'] {
  const asked = new Set<string>();
  let end = 0;
  queue.items.forEach((item, position) => {
    // A later copy of a step is answered with the first, which does not mean that the queue came so far.
    const key = `${item.rollout} ${item.step}`;
    const labelledHere = !asked.has(key) && answerTo(item, answers)?.queue === queue.id;
    if (labelledHere || (position === end && stateOf(item, answers) !== 'open')) end = position + 1;
    asked.add(key);
  });
  return queue.items.slice(0, end);
}

/**
 * The steps that some Estimates of one population have served. A union of random samples of a stratum is one too,
 * so a step counts once however many queues drew it. Two copies of a rollout in the file are two steps.
 */
function servedSteps(dataset: Dataset, queues: EstimateQueue[]): Served[] {
  const served = new Map<string, Served>();
  for (const queue of queues) {
    const answers = answersIn(dataset, queue);
    const copies = new Map<string, number>();
    for (const item of servedPart(queue, answers)) {
      const key = `${item.rollout} ${item.step} ${item.mc.score}`;
      copies.set(key, (copies.get(key) ?? 0) + 1);
      served.set(`${key} ${copies.get(key)}`, {
        ...item,
        answer: answerTo(item, answers),
        open: stateOf(item, answers) === 'open',
      });
    }
  }
  return [...served.values()];
}

/** The sample of the data set as it is now. Where it has changed since all its Estimates, the latest sample. */
export async function estimateSample(dataset: Dataset, job: Job): Promise<EstimateSample> {
  const { corpus } = dataset;
  const now = stratumCountsOf(dataset).frame;
  const estimates = queuesOf(dataset).filter((queue) => queue.kind === 'estimate');
  const begun = estimates.filter((queue) => servedSteps(dataset, [queue]).length > 0);
  const current = begun.length === 0 || begun.some((queue) => sameFrame(queue.frame, now));
  const frame = current ? now : begun[begun.length - 1].frame;
  const queues = estimates.filter((queue) => sameFrame(queue.frame, frame));
  const all = servedSteps(dataset, queues);
  const served = all.filter(({ open }) => !open);
  // A skip can be taken back, and by then a report has shown the step's stratum.
  for (const { rollout, answer } of served) if (!answer) dataset.shown.withScores.add(rollout);
  const rows = await rowsOfItems(dataset, served, job);
  return {
    queues,
    current,
    leftOut: begun.filter((queue) => !queues.includes(queue)),
    population: frame.population,
    passedOver: all.length - served.length,
    notBlind: served.filter(({ answer }) => answer && !answer.blind).length,
    steps: served.map(({ mc, stratum, question, answer, step }, at) => {
      const row = rows[at];
      return {
        mc,
        stratum,
        question,
        label: answer?.label ?? undefined,
        row,
        index: row === undefined ? undefined : corpus.stepStart[row] + step,
      };
    }),
  };
}
