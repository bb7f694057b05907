import { quantile } from '../../domain/bootstrap';
import { UserError } from '../../domain/errors';
import { compareEvents, type LabelEvent } from '../../domain/marks';
import {
  answerTo,
  sameFrame,
  stateOf,
  type Answers,
  type Queue,
  type QueueItem,
} from '../../domain/review/queue';
import type { QueueSummary } from '../../protocol/review-views';
import type { Dataset } from '../dataset';
import { queueById, queuesOf } from './queue-files';
import { rowToShow } from './queue-rows';

const breakSeconds = 300;
const fewestGaps = 3;

/**
 * What a queue shows and counts, of one annotator or of all. A Hunt has the current marks. Estimates of one
 * population share their own, so that a step which two of them drew needs one label. The current marks will not do
 * there: a Hunt that relabels the suspicious steps of a random sample would bias it.
 */
export function answersIn(dataset: Dataset, queue: Queue, annotator?: string): Answers {
  const log = dataset.workbench.project.labels.read();
  const pool = poolOf(dataset, queue);
  return (rollout) =>
    log.marksOf(rollout, pool).filter((mark) => (annotator ?? mark.annotator) === mark.annotator);
}

export function poolOf(dataset: Dataset, { kind, frame }: Queue): string[] | undefined {
  if (kind === 'hunt') return undefined;
  return queuesOf(dataset)
    .filter((other) => other.kind === 'estimate' && sameFrame(other.frame, frame))
    .map(({ id }) => id);
}

/** False where its rollout is known to have left the data set. It keeps its position, so that no other item moves. */
export function isPresent(dataset: Dataset, item: QueueItem): boolean {
  return !dataset.contentIfReady || rowToShow(dataset, item) !== undefined;
}

/** The median time from one label to the next, without breaks. */
function paceOf(inOrder: LabelEvent[]): number | undefined {
  const seconds = inOrder.map(({ time }) => Date.parse(time) / 1000);
  const gaps = seconds
    .slice(1)
    .map((time, at) => time - seconds[at])
    .filter((gap) => gap > 0 && gap < breakSeconds)
    .sort((a, b) => a - b);
  return gaps.length >= fewestGaps ? quantile(gaps, 0.5) : undefined;
}

/** The annotator's own progress. With `after`, `next` is sought from that position on. */
export function summariseQueue(dataset: Dataset, queue: Queue, after?: number): QueueSummary {
  const answers = answersIn(dataset, queue, dataset.workbench.annotator);
  const states = queue.items.map((item) => (isPresent(dataset, item) ? stateOf(item, answers) : 'missing'));
  const given = queue.items.map((item, at) =>
    states[at] === 'labelled' ? answerTo(item, answers) : undefined,
  );
  const missing = states.filter((state) => state === 'missing').length;
  const labels = given.filter((event) => event !== undefined);
  const inOrder = labels.filter((event) => event.queue === queue.id).sort(compareEvents);
  const latest = inOrder.at(-1);
  const from = after ?? (latest ? given.indexOf(latest) : -1);
  return {
    id: queue.id,
    kind: queue.kind,
    name: queue.name,
    detail: queue.kind === 'estimate' ? `seed ${queue.seed}` : queue.filter,
    total: states.length - missing,
    labelled: labels.length,
    negative: labels.filter(({ label }) => label === -1).length,
    skipped: states.filter((state) => state === 'skipped').length,
    missing,
    next: [states.indexOf('open', from + 1), states.indexOf('open')].find((position) => position >= 0),
    lastActive: latest && latest.time > queue.created ? latest.time : queue.created,
    secondsPerLabel: paceOf(inOrder),
  };
}

/** Fails for a Hunt in blind mode. */
export function visibleQueue(dataset: Dataset, id: string): Queue {
  const queue = queueById(dataset, id);
  if (!isVisible(dataset, queue))
    throw new UserError('A Hunt gives scores away, so it is hidden in blind mode.');
  return queue;
}

/** A Hunt's steps are there for their scores, so blind mode hides it. */
function isVisible({ options }: Dataset, queue: Queue): boolean {
  return queue.kind === 'estimate' || !options.blind;
}

export function summariseQueues(dataset: Dataset): QueueSummary[] {
  return queuesOf(dataset)
    .filter((queue) => isVisible(dataset, queue))
    .map((queue) => summariseQueue(dataset, queue));
}
