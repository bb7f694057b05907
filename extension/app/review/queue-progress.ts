import { quantile } from '../../domain/bootstrap';
import { compareEvents, type LabelEvent } from '../../domain/marks';
import { answerTo, sameFrame, stateOf, type Answers, type Queue } from '../../domain/review/queue';
import type { QueueSummary } from '../../protocol/review-views';
import type { Dataset } from '../dataset';
import { queuesOf } from './queue-files';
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
  const pool = queue.kind === 'estimate' ? poolOf(dataset, queue) : undefined;
  return (rollout) =>
    log.marksOf(rollout, pool).filter((mark) => (annotator ?? mark.annotator) === mark.annotator);
}

export function poolOf(dataset: Dataset, { frame }: Queue): string[] {
  return queuesOf(dataset)
    .filter((other) => other.kind === 'estimate' && sameFrame(other.frame, frame))
    .map(({ id }) => id);
}

/** The items that a position counts in: those whose rollouts are not known to have left the data set. */
export function presentItems(dataset: Dataset, { items }: Queue): Queue['items'][number][] {
  return dataset.contentIfReady ? items.filter((item) => rowToShow(dataset, item) !== undefined) : items;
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
  const items = presentItems(dataset, queue);
  const states = items.map((item) => stateOf(item, answers));
  const given = items.map((item) => answerTo(item, answers));
  const labels = given.filter((event) => event !== undefined);
  const inOrder = labels.filter((event) => event.queue === queue.id).sort(compareEvents);
  const latest = inOrder.at(-1);
  const from = after ?? (latest ? given.indexOf(latest) : -1);
  return {
    id: queue.id,
    kind: queue.kind,
    name: queue.name,
    detail: queue.kind === 'estimate' ? `seed ${queue.seed}` : queue.filter,
    total: items.length,
    labelled: labels.length,
    negative: labels.filter(({ label }) => label === -1).length,
    skipped: states.filter((state) => state === 'skipped').length,
    missing: queue.items.length - items.length,
    next: [states.indexOf('open', from + 1), states.indexOf('open')].find((position) => position >= 0),
    lastActive: latest && latest.time > queue.created ? latest.time : queue.created,
    secondsPerLabel: paceOf(inOrder),
  };
}

/** A Hunt's steps are there for their scores, so blind mode hides it. */
export function isVisible({ options }: Dataset, queue: Queue): boolean {
  return queue.kind === 'estimate' || !options.blind;
}

export function summariseQueues(dataset: Dataset): QueueSummary[] {
  return queuesOf(dataset)
    .filter((queue) => isVisible(dataset, queue))
    .map((queue) => summariseQueue(dataset, queue));
}
