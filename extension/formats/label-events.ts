import { z } from 'zod';
import { UserError } from '../domain/errors';
import { errorTags, type LabelEvent } from '../domain/marks';
import { limits } from './limits';
import { parseRecord } from './line';

const optional = <Schema extends z.ZodType>(
  schema: Schema,
): z.ZodType<NonNullable<z.output<Schema>> | undefined> =>
  schema.nullish().transform((value) => value || undefined);

const eventSchema = z
  .object({
    rollout: z.string().regex(/^[0-9a-f]{32}$/, 'expected 32 hexadecimal digits'),
    step: z.int().min(0).max(limits.stepsInRollout).nullable(),
    label: z.literal([1, 0, -1, null]),
    annotator: z.string().trim().min(1),
    time: z.iso.datetime({ offset: true }).transform((time) => new Date(time).toISOString()),
    blind: z.boolean().default(false),
    tag: optional(z.enum(errorTags)),
    note: optional(z.string()),
    skip: optional(z.string()),
    queue: optional(z.string()),
  })
  .refine((event) => event.step !== null || event.label === null, {
    path: ['step'],
    error: 'a label needs a step',
  });

export function parseLabelEvent(line: Buffer): LabelEvent {
  const parsed = eventSchema.safeParse(parseRecord(line));
  if (parsed.success) return parsed.data;
  const [{ path, message }] = parsed.error.issues;
  throw new UserError(`it is not a label event ("${path.join('.')}": ${message})`);
}
