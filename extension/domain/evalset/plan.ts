import { z } from 'zod';
import { balances, isPlainName, maxSetSize, type PlanOptions } from './options';

const count = z.int().min(0);
const name = z.string().refine(isPlainName, 'it is not a plain name');
const rolloutId = z.string().regex(/^[0-9a-f]{32}$/);

export const planOptionsSchema = z.object({
  name: z.string().trim().normalize(),
  size: z.int().min(1).max(maxSetSize),
  seed: z.int32().min(0),
  filter: z.string(),
  balance: z.enum(balances),
  dev: z.number().min(0).max(0.9),
  annotators: z.array(z.string()),
  overlap: z.number().min(1),
  splitSize: z.int().min(1),
  gold: count.max(maxSetSize),
}) satisfies z.ZodType<PlanOptions>;

const plannedRollout = z.object({
  id: rolloutId,
  /** The same for all rollouts of a question. */
  question: count,
  steps: count,
  source: z.string(),
  policy: z.string(),
  /** A gold item that came from another file is no part of the set. */
  part: z.enum(['test', 'dev', 'none']),
  gold: z.boolean(),
  answers: z.array(z.literal([1, 0, -1, null])).optional(),
  origin: z.object({ file: z.string(), line: count }),
});

const verdict = z.object({
  accepted: z.boolean(),
  note: z.string(),
  stepNotes: z.array(z.object({ rollout: rolloutId, step: count, note: z.string() })),
  /** The split's label events at the time. More mean that it has changed since, whatever the clocks say. */
  events: count,
});

const guideline = z.object({ version: z.int().min(1), text: z.string() });
const setIdentity = z.object({ id: z.string().regex(/^[0-9a-f]{12}$/), name });

const sampling = z.object({
  files: z.array(z.object({ name: z.string(), bytes: count })),
  /** The rollouts and questions that the filter left to draw from. */
  rollouts: count,
  questions: count,
  withoutImages: count,
  leakCheck: z
    .object({
      against: z.string(),
      rollouts: count,
      /** Questions that were drawn, found in it, and replaced. */
      replaced: count,
      /** Its rollouts that share a question with the set because the set was drawn from them. */
      drawnFrom: count,
      unchecked: count,
    })
    .optional(),
});

/** The lead's record of a set. Row r of the set's rollouts file is `rollouts[r]`. */
export const planSchema = z.object({
  set: setIdentity,
  options: planOptionsSchema.extend({ annotators: z.array(name) }),
  sampling,
  guidelines: z.array(guideline).min(1),
  splits: z.array(
    z.object({ annotator: name, number: count, rows: z.array(count), verdicts: z.array(verdict) }),
  ),
  rollouts: z.array(plannedRollout),
});

/** All that an annotator is told beside their rollouts, which stand in the order of the splits. */
export const briefSchema = z.object({
  set: setIdentity,
  annotator: name,
  /** Grows with each verdict and guideline, so that an old pack never undoes a newer one. */
  edition: count,
  guideline,
  splits: z.array(z.object({ rollouts: count, verdict: verdict.optional() })),
});

export type Plan = z.output<typeof planSchema>;
export type PlannedRollout = z.output<typeof plannedRollout>;
export type Sampling = z.output<typeof sampling>;
export type Split = Plan['splits'][number];
export type Verdict = z.output<typeof verdict>;
export type Guideline = z.output<typeof guideline>;
export type SetIdentity = z.output<typeof setIdentity>;
export type Brief = z.output<typeof briefSchema>;

export function splitName({ annotator, number }: Pick<Split, 'annotator' | 'number'>): string {
  return `${annotator}/${number}`;
}

export function splitsOf(plan: Pick<Plan, 'splits'>, annotator: string): Split[] {
  return plan.splits.filter((split) => split.annotator === annotator);
}

export function rowsOf(plan: Pick<Plan, 'splits'>, annotator: string): number[] {
  return splitsOf(plan, annotator).flatMap((split) => split.rows);
}

/** A rollout's number as an annotator sees it. The set's own would tell them which rollouts are gold items. */
export function numberFor(plan: Pick<Plan, 'splits'>, annotator: string, row: number): number {
  return rowsOf(plan, annotator).indexOf(row) + 1;
}

export function briefOf(plan: Plan, annotator: string): Brief {
  const splits = splitsOf(plan, annotator);
  return {
    set: plan.set,
    annotator,
    edition: plan.guidelines.length + splits.flatMap((split) => split.verdicts).length,
    guideline: plan.guidelines[plan.guidelines.length - 1],
    splits: splits.map(({ rows, verdicts }) => ({ rollouts: rows.length, verdict: verdicts.at(-1) })),
  };
}
