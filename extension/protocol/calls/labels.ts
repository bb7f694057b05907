import { z } from 'zod';
import type { AttachPlan, BenchExport, Imported, Restored } from '../../domain/label-wording';
import { errorTags, maxNoteLength, type LabelEvent, type Reverted } from '../../domain/marks';
import { call } from '../call';
import { noParams, rolloutIdSchema } from './workspace';

const text = z.string().trim().max(maxNoteLength).nullish();

export const markEditsSchema = z
  .array(
    z.object({
      step: z.int().min(0).nullable(),
      label: z.literal([1, 0, -1]).nullish(),
      tag: z.enum(errorTags).nullish(),
      note: text,
      skip: text,
    }),
  )
  .min(1)
  .refine((edits) => new Set(edits.map(({ step }) => step)).size === edits.length, 'A step is edited twice.');

export const labelsCalls = {
  /** Answers once the edit is on the disk, with the marks that the view may see. */
  'labels.edit': call<LabelEvent[]>()(
    'blind-view',
    z.object({
      rollout: rolloutIdSchema,
      edits: markEditsSchema,
      blind: z.boolean(),
    }),
  ),
  'labels.revert': call<Reverted | undefined>()(
    'blind-view',
    z.object({ direction: z.enum(['undo', 'redo']), queue: z.string().optional() }),
  ),
  /** The user's own name comes first. */
  'labels.annotators': call<{ name: string; steps: number }[]>()('host', noParams),
  'labels.exportBench': call<BenchExport>()('host', z.object({ annotator: z.string(), out: z.string() })),
  'labels.exportEvents': call<number>()('host', z.object({ out: z.string() })),
  'labels.importEvents': call<Imported>()('host', z.object({ files: z.array(z.string()) })),
  'labels.planAttaching': call<AttachPlan>()('host', noParams),
  'labels.attach': call<AttachPlan>()(
    'host',
    z.object({ moves: z.array(z.object({ from: rolloutIdSchema, to: rolloutIdSchema })) }),
  ),
  /** Saves the edits that failed in an editor, which may have closed since. */
  'labels.retry': call()('host', z.object({ editor: z.string() })),
  'labels.restore': call<Restored>()('host', noParams),
};
