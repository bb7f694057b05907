import type { Dataset } from '../../app/dataset';
import { correctionRuleOf, exportPatch, previewCorrections } from '../../app/review/corrections';
import { planEstimate, startEstimate } from '../../app/review/estimate-queue';
import { startHunt } from '../../app/review/hunt-queue';
import { noiseReport } from '../../app/review/noise-report';
import {
  checkedQueueItem,
  marksInQueue,
  openQueue,
  positionOf,
  queueAction,
} from '../../app/review/queue-items';
import { deleteQueue } from '../../app/review/queue-files';
import { summariseQueue, summariseQueues, visibleQueue } from '../../app/review/queue-progress';
import { subsetNoise } from '../../app/review/subset-noise';
import type { Queue } from '../../domain/review/queue';
import { describeProgress } from '../../domain/review/queue-wording';
import type { reviewCalls } from '../../protocol/calls/review';
import type { TreeNode } from '../../protocol/views';
import type { CallContext, EngineFeature } from '../feature';

async function opened(id: string, context: CallContext): Promise<[Dataset, Queue]> {
  const dataset = await context.dataset();
  return [dataset, await openQueue(dataset, id, context.job)];
}

function queueNodes(dataset: Dataset): TreeNode[] {
  if (!dataset.corpus.hasMc) return [];
  const paths = [...dataset.paths];
  const children = summariseQueues(dataset).map((queue): TreeNode => ({
    id: queue.id,
    label: queue.name,
    description: describeProgress(queue),
    icon: queue.next === undefined ? 'pass' : queue.kind === 'hunt' ? 'search' : 'eye-closed',
    open: { paths, tab: 'review', argument: { queue: queue.id } },
  }));
  const description = children.length === 0 ? 'start a queue' : undefined;
  const open = { paths, tab: 'review', argument: {} };
  return [{ id: 'review', label: 'Review', description, icon: 'inspect', expanded: true, open, children }];
}

export const reviewFeature: EngineFeature<typeof reviewCalls> = {
  datasetNodes: queueNodes,
  handlers: {
    'review.queues': async (_, { dataset }) => summariseQueues(await dataset()),
    'review.plan': async ({ size }, { dataset }) => planEstimate(await dataset(), size),
    'review.startEstimate': async (request, { dataset, job }) =>
      (await startEstimate(await dataset(), request, job)).id,
    'review.startHunt': async (request, { dataset, job }) =>
      (await startHunt(await dataset(), request, job)).id,
    'review.progress': async ({ queue, after }, context) =>
      summariseQueue(...(await opened(queue, context)), after),
    'review.item': async ({ queue, ...place }, context) =>
      checkedQueueItem(...(await opened(queue, context)), place, context.job),
    'review.locate': async ({ queue, rollout, step }, context) =>
      positionOf(...(await opened(queue, context)), rollout, step),
    async 'review.answer'({ queue: id, rollout, edits }, { session, editor, snapshot }) {
      const dataset = await snapshot();
      const queue = visibleQueue(dataset, id);
      session.labelWriter.save(editor, queueAction(dataset, queue, rollout, edits));
      return marksInQueue(dataset, queue, rollout);
    },
    'review.delete': ({ queue }, { workbench }) => deleteQueue(workbench, queue),

    'noise.report': async (request, { dataset, job }) => noiseReport(await dataset(), request, job),
    'noise.subset': async (request, { dataset, job }) => subsetNoise(await dataset(), request, job),

    'corrections.preview': async (_, { dataset, job }) => previewCorrections(await dataset(), job),
    // The save dialog has already asked before replacing a file.
    'corrections.export': async ({ out }, { dataset, workbench, job }) =>
      exportPatch(await dataset(), { out, force: true, rule: correctionRuleOf(workbench) }, job),
  },
};
