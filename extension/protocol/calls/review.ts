import { z } from 'zod';
import type { LabelEvent } from '../../domain/marks';
import { maxSeed } from '../../domain/random';
import type { CorrectionsPreview, Effect } from '../../domain/review/corrections';
import type { NoiseReport, SubsetNoise } from '../../domain/review/noise-report';
import { maxQueueSize } from '../../domain/review/queue';
import { call } from '../call';
import type { EstimatePlan, QueueItemView, QueueSummary } from '../review-views';
import { markEditsSchema } from './labels';
import { noParams, rolloutIdSchema } from './workspace';

const size = z.int().min(1).max(maxQueueSize);
const fraction = z.number().min(0).max(1);
const inQueue = z.object({ queue: z.string() });

export const reviewCalls = {
  'review.queues': call<QueueSummary[]>()('blind-view', noParams),
  'review.plan': call<EstimatePlan>()('blind-view', z.object({ size })),
  /** These two answer with the new queue's id. */
  'review.startEstimate': call<string>()('blind-view', z.object({ size, seed: z.int().min(0).max(maxSeed) })),
  'review.startHunt': call<string>()('view', z.object({ size, filter: z.string() })),
  'review.progress': call<QueueSummary>()(
    'blind-view',
    inQueue.extend({ after: z.int().min(-1).optional() }),
  ),
  'review.item': call<QueueItemView | undefined>()(
    'blind-view',
    inQueue.extend({ position: z.int().min(0), backward: z.boolean().optional() }),
  ),
  'review.locate': call<number | undefined>()(
    'blind-view',
    inQueue.extend({ rollout: rolloutIdSchema, step: z.int().nullable() }),
  ),
  'review.answer': call<LabelEvent[]>()(
    'blind-view',
    inQueue.extend({ rollout: rolloutIdSchema, edits: markEditsSchema }),
  ),
  'review.delete': call()('host', inQueue),

  'noise.report': call<NoiseReport>()('view', z.object({ source: z.string().optional() })),
  'noise.subset': call<SubsetNoise>()('view', z.object({ ratio: fraction.gt(0), alpha: fraction })),

  'corrections.preview': call<CorrectionsPreview & { filters: Record<Effect, string> }>()('view', noParams),
  'corrections.export': call<CorrectionsPreview>()('host', z.object({ out: z.string() })),
};
