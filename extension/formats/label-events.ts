import { z } from 'zod';
import { UserError } from '../domain/errors';
import { errorTags, type LabelEvent } from '../domain/marks';
import { unquoted } from './fields';
import { limits } from './limits';
import { parseRecord } from './line';
import { tableCause } from './whole-dataset';

const optional = <Schema extends z.ZodType>(
  schema: Schema,
): z.ZodType<NonNullable<z.output<Schema>> | undefined> =>
  schema.nullish().transform((value) => value || undefined);

/** Python and pandas also write a space for the T, and an offset without its colon. */
const isoSpelling = (time: string): string =>
  time
    .trim()
    .replace(' ', 'T')
    .replace(/([+-]\d\d)(\d\d)$/, '$1:$2');

const expectedTime = 'expected a time with its zone, such as 2026-01-31T09:30:00Z';

const time = z
  .string(expectedTime)
  .transform(isoSpelling)
  .pipe(z.iso.datetime({ offset: true, error: expectedTime }))
  .transform((time) => new Date(time).toISOString())
  // A correction is dated after what it corrects, and must still have a year of four digits.
  .refine((text) => /^(?!9999)\d{4}-/.test(text), 'expected a year before 9999');

const eventSchema = z
  .object({
    rollout: z.string().regex(/^[0-9a-f]{32}$/, 'expected 32 hexadecimal digits'),
    step: z.preprocess(unquoted, z.int().min(0).max(limits.stepsInRollout).nullable()),
    label: z.preprocess(unquoted, z.literal([1, 0, -1, null])),
    annotator: z.string().trim().min(1),
    time,
    blind: z.boolean().default(false),
    tag: optional(z.enum(errorTags)),
    note: optional(z.string()),
    skip: optional(z.string()),
    queue: optional(z.string()),
    after: optional(time),
    since: optional(time),
  })
  .refine((event) => event.step !== null || event.label === null, {
    path: ['step'],
    error: 'a label needs a step',
  });

export function parseLabelEvent(line: Buffer): LabelEvent {
  const record = parseRecord(line);
  const parsed = eventSchema.safeParse(record);
  if (parsed.success) return parsed.data;
  const [{ path, message }] = parsed.error.issues;
  throw new UserError(tableCause(record) ?? `it is not a label event ("${path.join('.')}": ${message})`);
}
