import { randomBytes } from 'node:crypto';
import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { fileState } from '../../corpus/file-state';
import { UserError } from '../../domain/errors';
import { sameFrame, type Queue } from '../../domain/review/queue';
import { strata } from '../../domain/review/strata';
import type { RolloutId } from '../../domain/rollout';
import { writeAtomically } from '../../platform/atomic-file';
import { readStoredJson } from '../../platform/stored-json';
import type { Dataset } from '../dataset';
import type { Workbench } from '../workbench';
import { stratumCountsOf } from './stratum-counts';

const formatVersion = 1;

const count = z.int().min(0);
const item = z.object({
  rollout: z.string(),
  step: count,
  mc: z.object({ score: z.number(), correct: count.optional(), total: count.optional() }),
});
const common = z.object({
  id: z.string(),
  name: z.string(),
  created: z.string(),
  paths: z.array(z.string()),
  frame: z.object({ rollouts: count, steps: count, population: z.array(count).length(strata.length) }),
});
const queueSchema = z.discriminatedUnion('kind', [
  common.extend({
    kind: z.literal('hunt'),
    filter: z.string(),
    prior: z.object({ a: z.number(), b: z.number(), tau: z.number() }),
    model: z.object({ name: z.string(), threshold: z.number() }).optional(),
    items: z.array(item.extend({ model: z.number().optional() })),
  }),
  common.extend({
    kind: z.literal('estimate'),
    seed: z.int(),
    items: z.array(
      item.extend({
        question: z.string(),
        stratum: count.max(strata.length - 1),
        inclusionProbability: z.number(),
      }),
    ),
  }),
]);

function folderOf({ project }: Workbench): string {
  return join(project.folder, 'queues');
}

function readQueue(path: string): Queue {
  const remedy = 'Restore the file, or move it away.';
  return readStoredJson(path, { version: formatVersion, shape: queueSchema, remedy });
}

function queuePaths(workbench: Workbench): string[] {
  const folder = folderOf(workbench);
  const names = existsSync(folder) ? readdirSync(folder).filter((name) => /^[^.].*\.json$/.test(name)) : [];
  return names.map((name) => join(folder, name));
}

function readQueues(dataset: Dataset): Queue[] {
  const queues = queuePaths(dataset.workbench).map(readQueue);
  return [...new Map(queues.map((queue) => [queue.id, queue])).values()]
    .filter(
      ({ paths, frame }) =>
        paths.join('\n') === dataset.paths.join('\n') || sameFrame(frame, stratumCountsOf(dataset).frame),
    )
    .sort((a, b) => a.created.localeCompare(b.created));
}

/** Differs whenever any window adds, changes or deletes a queue. */
export function queuesRevision(workbench: Workbench): string {
  return queuePaths(workbench)
    .map((path) => `${path} ${fileState(path)?.signature}`)
    .join('\n');
}

/** Those drawn from these paths, or from the same data elsewhere. Oldest first. */
export function queuesOf(dataset: Dataset): readonly Queue[] {
  return dataset.derived(readQueues, queuesRevision(dataset.workbench));
}

export function queueById(dataset: Dataset, id: string): Queue {
  const queue = queuesOf(dataset).find((each) => each.id === id);
  if (!queue) throw new UserError('That queue is no longer there. Start another.');
  return queue;
}

/** All that a new queue has in common with the other kind. */
export function newQueueHead<Kind extends Queue['kind']>(
  dataset: Dataset,
  kind: Kind,
): Pick<Queue, 'id' | 'name' | 'created' | 'paths' | 'frame'> & { kind: Kind } {
  const numbers = queuesOf(dataset).map((queue) =>
    queue.kind === kind ? Number(/\d*$/.exec(queue.name)?.[0]) : 0,
  );
  return {
    kind,
    id: `${kind}-${randomBytes(4).toString('hex')}`,
    name: `${kind === 'hunt' ? 'Hunt' : 'Estimate'} ${Math.max(0, ...numbers) + 1}`,
    created: new Date().toISOString(),
    paths: [...dataset.paths],
    frame: stratumCountsOf(dataset).frame,
  };
}

export async function saveQueue(
  workbench: Workbench,
  queue: Queue,
  path = join(folderOf(workbench), `${queue.id}.json`),
): Promise<void> {
  await writeAtomically(path, `${JSON.stringify({ version: formatVersion, ...queue })}\n`);
  workbench.notify('queues');
}

/** Points the data set's queues at the rollouts that have taken over their labels. */
export async function renameInQueues(dataset: Dataset, newId: (id: RolloutId) => RolloutId): Promise<void> {
  const own = queuesOf(dataset).map(({ id }) => id);
  for (const path of queuePaths(dataset.workbench)) {
    const queue = readQueue(path);
    if (!own.includes(queue.id) || queue.items.every(({ rollout }) => newId(rollout) === rollout)) continue;
    for (const item of queue.items) item.rollout = newId(item.rollout);
    await saveQueue(dataset.workbench, queue, path);
  }
}

/** Its labels stay. */
export function deleteQueue(workbench: Workbench, id: string): void {
  for (const path of queuePaths(workbench)) if (readQueue(path).id === id) rmSync(path);
  workbench.notify('queues');
}
