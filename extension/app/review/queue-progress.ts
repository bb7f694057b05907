import { quantile } from '../../domain/bootstrap';
import { compareEvents, type LabelEvent } from '../../domain/marks';
import { answerTo, sameFrame, stateOf, type Answers, type Queue } from '../../domain/review/queue';
import type { QueueSummary } from '../../protocol/review-views';
import { queueEvents } from '../../store/queue-answers';
import type { Dataset } from '../dataset';
import { queuesOf } from './queue-files';
import { rowToShow } from './queue-rows';

const breakSeconds = 300;
const fewestGaps = 3;

/** Estimates of one population share their answers, so that a step which two of them drew needs one label. */
function poolOf(dataset: Dataset, queue: Queue): Queue[] {
  if (queue.kind === 'hunt') return [queue];
  return queuesOf(dataset).filter(
    (other) => other.kind === 'estimate' && sameFrame(other.frame, queue.frame),
  );
}

/** What was answered in a queue, by one annotator or by all. An Estimate takes only what was given blind. */
export function answersIn(dataset: Dataset, queue: Queue, annotator?: string): Answers {
  const ids = new Set<string | undefined>(poolOf(dataset, queue).map(({ id }) => id));
  const events = queueEvents(dataset.workbench.project.labelsFile);
  const counts = (event: LabelEvent): boolean =>
    ids.has(event.queue) &&
    (event.blind || queue.kind === 'hunt') &&
    (annotator ?? event.annotator) === event.annotator;
  return (rollout) => {
    const inOrder = (events.get(rollout) ?? []).filter(counts).sort(compareEvents);
    return [...new Map(inOrder.map((event) => [`${event.step} ${event.annotator}`, event])).values()];
  };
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
  const inOrder = given.filter((event) => event !== undefined).sort(compareEvents);
  const latest = inOrder.at(-1);
  const from = after ?? (latest ? given.indexOf(latest) : -1);
  return {
    id: queue.id,
    kind: queue.kind,
    name: queue.name,
    detail: queue.kind === 'estimate' ? `seed ${queue.seed}` : queue.filter,
    total: items.length,
    labelled: inOrder.length,
    negative: inOrder.filter(({ label }) => label === -1).length,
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
