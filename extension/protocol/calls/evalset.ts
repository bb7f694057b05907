import { z } from 'zod';
import { planOptionsSchema } from '../../domain/evalset/plan';
import type {
  Exported,
  Imported,
  PlannedSet,
  PlanSummary,
  RestoredSet,
  SetReport,
  AssignmentProgress,
} from '../../domain/evalset/reports';
import type { LabelEvent, Reverted } from '../../domain/marks';
import type { RolloutId, StepLabel } from '../../domain/rollout';
import { call } from '../call';
import type { RolloutView } from '../views';
import { markEditsSchema } from './labels';
import { noParams, rolloutIdSchema } from './workspace';

/** `assignment` is an annotator's. The others are the lead's. */
const task = z.discriminatedUnion('kind', [
  z.object({ kind: z.enum(['assignment', 'gold', 'disputed', 'open', 'all']) }),
  z.object({ kind: z.literal('audit'), split: z.string() }),
]);
export type TaskName = z.output<typeof task>;

export interface TaskItem {
  row: number;
  id: RolloutId;
  /** Set where the task goes from step to step. */
  step?: number;
}

export interface StepRemarks {
  /** In an order that says nothing of who gave them. */
  votes?: { label: StepLabel | null; note?: string }[];
  /** What the lead gave in another task. */
  decided?: StepLabel;
  /** The lead's note to the annotator. */
  note?: string;
}

export interface TaskView extends RolloutView {
  remarks: StepRemarks[];
  /** Why annotators skipped the rollout. */
  skips: string[];
}

export interface SetListing {
  name: string;
  /** The lead's file, where this project has it. */
  path?: string;
  shares: { annotator: string; path: string }[];
}

export const planInputs = ['against', 'goldFrom'] as const;
export type PlanInput = (typeof planInputs)[number];

const row = z.int().min(0);
/** A set's rollouts file, or an annotator's. */
const path = z.string();

export const evalsetCalls = {
  'evalset.list': call<SetListing[]>()('blind-view', noParams),
  /** The names of the files that were chosen for the form. */
  'evalset.inputs': call<Partial<Record<PlanInput, string>>>()('view', noParams),
  'evalset.chooseInput': call()('host', z.object({ input: z.enum(planInputs), paths: z.array(path).min(1) })),
  'evalset.dropInput': call()('view', z.object({ input: z.enum(planInputs) })),
  'evalset.preview': call<PlanSummary>()('view', planOptionsSchema),
  'evalset.plan': call<PlannedSet>()(
    'view',
    planOptionsSchema.extend({ guideline: z.string().trim().min(1) }),
  ),

  /** Changes when anyone writes to the set's folder. A view polls it, and passes it on to ask anew. */
  'evalset.revision': call<string>()('blind-view', noParams),
  'evalset.report': call<SetReport>()('view', z.object({ revision: z.string().optional() })),
  'evalset.assignment': call<AssignmentProgress & { packed: boolean; guidelineRead: number }>()(
    'blind-view',
    z.object({ revision: z.string().optional() }),
  ),
  'evalset.readGuideline': call()('blind-view', z.object({ version: z.int().min(1) })),
  'evalset.judge': call()('view', z.object({ split: z.string(), accepted: z.boolean(), note: z.string() })),
  'evalset.acceptMajorities': call<{ settled: number; ties: number }>()('view', noParams),
  'evalset.undoMajorities': call<number>()('view', noParams),
  'evalset.publishGuideline': call()('view', noParams),

  'evalset.items': call<TaskItem[]>()('blind-view', z.object({ task })),
  /** For each row, the steps that still wait for a label in this task. */
  'evalset.todo': call<Record<number, number[]>>()('blind-view', z.object({ task })),
  'evalset.view': call<TaskView>()('blind-view', z.object({ task, row })),
  'evalset.edit': call<LabelEvent[]>()(
    'blind-view',
    z.object({ task, rollout: rolloutIdSchema, edits: markEditsSchema }),
  ),
  'evalset.revert': call<Reverted | undefined>()(
    'blind-view',
    z.object({ task, direction: z.enum(['undo', 'redo']) }),
  ),

  'evalset.writePacks': call<string[]>()('host', z.object({ path, out: path })),
  'evalset.openPack': call<string>()('host', z.object({ pack: path })),
  'evalset.writeReturn': call<AssignmentProgress>()('host', z.object({ path, out: path })),
  'evalset.import': call<Imported>()('host', z.object({ path, files: z.array(path) })),
  /** The names of the sets that have a backup. */
  'evalset.backups': call<string[]>()('host', noParams),
  'evalset.restore': call<RestoredSet>()('host', z.object({ name: z.string() })),
  'evalset.guidelineFile': call<string>()('host', z.object({ path })),
  'evalset.export': call<Exported>()('host', z.object({ path, out: path, leaveOut: z.boolean() })),
};
