import { z } from 'zod';
import { call } from '../call';
import type { DatasetSummary, ImageView, ListItem, ListState, Problems, RolloutView } from '../views';
import { noParams, rolloutIdSchema } from './workspace';

const index = z.int().min(0);
/** The row is only a hint, which saves a search while the file stays as it is. */
const rolloutRef = z.object({ id: rolloutIdSchema, row: index.optional() });
export type RolloutRef = z.output<typeof rolloutRef>;

const position = z.object({
  tab: z.string(),
  filter: z.string(),
  sort: z.string(),
  rollout: rolloutRef.optional(),
  step: index.optional(),
});
export type ViewPosition = z.output<typeof position>;

export interface ListItemView {
  view: RolloutView;
  /** The steps that made the filter match. */
  matched: number[];
}

export const browseCalls = {
  'dataset.summary': call<DatasetSummary>()('blind-view', noParams),
  'dataset.configure': call()(
    'blind-view',
    z.object({ blind: z.boolean(), scoreSet: z.string(), threshold: z.number().min(0).max(1) }).partial(),
  ),
  'dataset.indexing': call()('blind-view', z.object({ action: z.enum(['cancel', 'resume']) })),
  'dataset.problems': call<Problems>()('view', noParams),
  'view.position': call<ViewPosition | undefined>()('blind-view', noParams),
  'view.remember': call()('blind-view', position),
  /** The list stays as it is while steps are labelled. A new `edition` evaluates the filter again. */
  'list.query': call<ListState>()(
    'blind-view',
    z.object({ filter: z.string(), sort: z.string(), edition: index, find: rolloutRef.optional() }),
  ),
  'list.page': call<ListItem[]>()('blind-view', z.object({ start: index, count: index.max(200) })),
  'list.item': call<ListItemView | undefined>()(
    'blind-view',
    z.object({ position: index, blind: z.boolean().optional() }),
  ),
  'list.seek': call<{ position: number; step: number } | undefined>()(
    'blind-view',
    z.object({ to: z.enum(['unlabelled', 'disagreement']), position: z.int().min(-1), step: index }),
  ),
  'rollout.view': call<RolloutView>()('blind-view', rolloutRef.extend({ blind: z.boolean() })),
  'rollout.image': call<ImageView>()('blind-view', z.object({ id: rolloutIdSchema, index })),
  'rollout.siblings': call<{ count: number; filter: string }>()(
    'blind-view',
    z.object({ id: rolloutIdSchema }),
  ),
  'rollout.rawLine': call<{ title: string; text: string }>()('host', rolloutRef),
};
