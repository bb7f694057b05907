import { UserError } from '../../domain/errors';
import type { Job } from '../../domain/job';
import { isEmptyMark, type LabelEvent, type MarkEdit } from '../../domain/marks';
import { answerTo, type Queue } from '../../domain/review/queue';
import { suspicionReasons } from '../../domain/review/suspicion';
import type { RolloutId } from '../../domain/rollout';
import type { QueueItemView } from '../../protocol/review-views';
import { rolloutView } from '../browse/rollout-view';
import { checkShownImages } from '../browse/shown-scores';
import type { Dataset } from '../dataset';
import { editMarks, visibleMarks } from '../labels/editing';
import { queueById, queuesOf } from './queue-files';
import { answersIn, isVisible, poolOf, presentItems } from './queue-progress';
import { rowsOfItems, rowToShow } from './queue-rows';

/** Waits until it is known where the queue's rollouts are. A new queue knows at once. */
export async function openQueue(dataset: Dataset, id: string, job: Job): Promise<Queue> {
  const queue = queueById(dataset, id);
  if (!isVisible(dataset, queue))
    throw new UserError('A Hunt gives scores away, so it is hidden in blind mode.');
  if (queue.items.some((item) => rowToShow(dataset, item) === undefined)) await dataset.content(job);
  return queue;
}

/** In an Estimate, even one's own label from a Hunt would tell that the step scored low. */
function marksIn(dataset: Dataset, queue: Queue, rollout: RolloutId): LabelEvent[] {
  const { workbench } = dataset;
  if (queue.kind === 'hunt') return visibleMarks(workbench, rollout, false);
  return answersIn(dataset, queue, workbench.annotator)(rollout).filter((mark) => !isEmptyMark(mark));
}

/** Gives undefined past the end. */
export function queueItemAt(dataset: Dataset, queue: Queue, position: number): QueueItemView | undefined {
  const item = presentItems(dataset, queue).at(position);
  const row = item && rowToShow(dataset, item);
  if (!item || row === undefined) return undefined;
  const { step } = item;
  const view = rolloutView(dataset, row, queue.kind === 'estimate');
  if (queue.kind === 'hunt') {
    const score = 'model' in item ? item.model : undefined;
    const model = queue.model && score !== undefined ? { ...queue.model, score } : undefined;
    return { view, step, reasons: suspicionReasons(item.mc, queue.prior, model) };
  }
  // The later steps end in the final answer, which hints at the MC score.
  const steps = view.steps.slice(0, step + 1);
  return { view: { ...view, steps, marks: marksIn(dataset, queue, view.id) }, step, reasons: [] };
}

/** A Hunt shows model scores, which must be of the images that it shows. */
export async function checkedQueueItem(
  dataset: Dataset,
  queue: Queue,
  position: number,
  job: Job,
): Promise<QueueItemView | undefined> {
  const item = queueItemAt(dataset, queue, position);
  if (!item?.view.scores?.length) return item;
  await checkShownImages(dataset, [item.view.row], job);
  return queueItemAt(dataset, queue, position);
}

/** Returns the marks that the queue may show, once the edit is on the disk. */
export function answerInQueue(
  dataset: Dataset,
  queue: Queue,
  rollout: RolloutId,
  edits: MarkEdit[],
): LabelEvent[] {
  const { workbench } = dataset;
  const origin = {
    view: queue.id,
    queue: queue.id,
    blind: queue.kind === 'estimate',
    pool: queue.kind === 'estimate' ? poolOf(dataset, queue) : undefined,
  };
  editMarks(workbench, rollout, edits, { annotator: workbench.annotator, ...origin });
  return marksIn(dataset, queue, rollout);
}

export function positionOf(
  dataset: Dataset,
  queue: Queue,
  rollout: RolloutId,
  step: number | null,
): number | undefined {
  const items = presentItems(dataset, queue);
  const position = items.findIndex((item) => item.rollout === rollout && item.step === (step ?? item.step));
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
  const items = presentItems(dataset, queue).filter(
    (item) => queue.kind === 'hunt' || answerTo(item, answers),
  );
  const rows = await rowsOfItems(dataset, items, job);
  return rows.flatMap((row, at) => (row === undefined ? [] : dataset.corpus.stepStart[row] + items[at].step));
}
