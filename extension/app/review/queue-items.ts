import { UserError } from '../../domain/errors';
import type { Job } from '../../domain/job';
import type { LabelEvent, MarkEdit } from '../../domain/marks';
import { answerTo, type Queue, type QueueItem } from '../../domain/review/queue';
import { suspicionReasons } from '../../domain/review/suspicion';
import type { RolloutId } from '../../domain/rollout';
import type { QueueItemView } from '../../protocol/review-views';
import type { LabelAction } from '../../store/label-store';
import { BlindReader } from '../browse/blind-reader';
import { rolloutView, visibleMarks } from '../browse/rollout-view';
import { checkShownImages } from '../browse/shown-scores';
import type { Dataset } from '../dataset';
import { labelAction } from '../labels/editing';
import { queuesOf } from './queue-files';
import { answersIn, isPresent, poolOf, visibleQueue } from './queue-progress';
import { rowsOfItems, rowToShow } from './queue-rows';

/** Waits until it is known where the queue's rollouts are. A new queue knows at once. */
export async function openQueue(dataset: Dataset, id: string, job: Job): Promise<Queue> {
  if (visibleQueue(dataset, id).items.some((item) => rowToShow(dataset, item) === undefined))
    await dataset.content(job);
  // Blind mode may have begun in the meantime.
  return visibleQueue(dataset, id);
}

export function marksInQueue(dataset: Dataset, queue: Queue, rollout: RolloutId): LabelEvent[] {
  const pool = poolOf(dataset, queue);
  return pool ? new BlindReader(dataset, pool).marks(rollout) : visibleMarks(dataset, rollout);
}

/** The first item from `from` on, or back, whose rollout is still in the data set. Undefined past the end. */
export function queueItemAt(
  dataset: Dataset,
  queue: Queue,
  from: number,
  backward = false,
): QueueItemView | undefined {
  const items: QueueItem[] = queue.items;
  const position = backward
    ? items.findLastIndex((item, at) => at <= from && isPresent(dataset, item))
    : items.findIndex((item, at) => at >= from && isPresent(dataset, item));
  const row = position < 0 ? undefined : rowToShow(dataset, items[position]);
  if (row === undefined) return undefined;
  const { step, mc } = items[position];
  // The later steps end in the final answer, which hints at the MC score.
  if (queue.kind === 'estimate')
    return {
      position,
      step,
      view: new BlindReader(dataset, poolOf(dataset, queue)).view(row, step),
      reasons: [],
    };
  const score = queue.items[position].model;
  const model = queue.model && score !== undefined ? { ...queue.model, score } : undefined;
  return {
    position,
    step,
    view: rolloutView(dataset, row),
    reasons: suspicionReasons(mc, queue.prior, model),
  };
}

/** A Hunt shows model scores, which must be of the images that it shows. */
export async function checkedQueueItem(
  dataset: Dataset,
  queue: Queue,
  { position, backward }: { position: number; backward?: boolean },
  job: Job,
): Promise<QueueItemView | undefined> {
  const item = queueItemAt(dataset, queue, position, backward);
  if (!item?.view.scores?.length) return item;
  await checkShownImages(dataset, [item.view.row], job);
  return queueItemAt(dataset, visibleQueue(dataset, queue.id), item.position);
}

export function queueAction(
  dataset: Dataset,
  queue: Queue,
  rollout: RolloutId,
  edits: MarkEdit[],
): LabelAction {
  if (edits.some(({ step }) => !queue.items.some((item) => isAt(item, rollout, step))))
    throw new UserError(`${queue.name} does not hold that step.`);
  const origin = { view: queue.id, queue: queue.id, pool: poolOf(dataset, queue) };
  return labelAction(dataset, rollout, edits, { ...origin, blind: queue.kind === 'estimate' });
}

/** A skip, whose step is null, is at each of its rollout's items. */
function isAt(item: QueueItem, rollout: RolloutId, step: number | null): boolean {
  return item.rollout === rollout && item.step === (step ?? item.step);
}

export function positionOf(
  dataset: Dataset,
  queue: Queue,
  rollout: RolloutId,
  step: number | null,
): number | undefined {
  const position = queue.items.findIndex((item) => isAt(item, rollout, step) && isPresent(dataset, item));
  return position < 0 ? undefined : position;
}

/** As indexes of the step columns. An Estimate's open steps are kept back, since the list would show their scores. */
export async function stepsOfQueue(dataset: Dataset, name: string, job: Job): Promise<number[]> {
  const queues = queuesOf(dataset);
  const plain = (text: string): string => text.toLowerCase().replace(/[\s-]/g, '');
  const queue =
    queues.find((each) => each.id === name) ?? queues.find((each) => plain(each.name) === plain(name));
  if (!queue) {
    const known = queues.map((each) => `"${each.name}"`).join(', ') || 'none';
    throw new UserError(`This data set has no queue "${name}". Its queues are: ${known}.`);
  }
  const answers = answersIn(dataset, queue);
  const items = queue.items.filter((item) => queue.kind === 'hunt' || answerTo(item, answers));
  const rows = await rowsOfItems(dataset, items, job);
  return rows.flatMap((row, at) => (row === undefined ? [] : dataset.corpus.stepStart[row] + items[at].step));
}
