import { z } from 'zod';
import { UserError } from '../domain/errors';
import type { RolloutScores, ScoreSet } from '../domain/score-set';
import { parseRecord } from './line';

const formatVersion = 1;

const lineSchema = z
  .object({
    formatVersion: z.literal(formatVersion),
    rollout: z.string().regex(/^[0-9a-f]{32}$/, 'expected 32 hexadecimal digits'),
    scores: z.array(z.number().min(0).max(1)).min(1).optional(),
    error: z.string().optional(),
    set: z.object({
      key: z.string().min(1),
      name: z.string().min(1),
      kind: z.enum(['model', 'baseline', 'imported', 'synthetic']),
      meaning: z.string().optional(),
    }),
  })
  .refine(({ scores, error }) => (scores === undefined) !== (error === undefined), {
    path: ['scores'],
    error: 'expected either scores or an error',
  });

/** Each line stands alone, so that files can be cut and joined. The place is for people, and is not read back. */
export function scoreLine(
  set: ScoreSet,
  result: RolloutScores,
  place?: { source: string; line: number },
): string {
  const { rollout, scores, error } = result;
  return `${JSON.stringify({ formatVersion, rollout, ...place, scores, error, set })}\n`;
}

export function parseScoreLine(line: Buffer): { set: ScoreSet; result: RolloutScores } {
  const record = parseRecord(line);
  if (typeof record.formatVersion === 'number' && record.formatVersion > formatVersion) {
    throw new UserError(`it has score format ${record.formatVersion}, which needs a newer PRM Lens`);
  }
  const { data, error } = lineSchema.safeParse(record);
  if (!data)
    throw new UserError(
      `it is not a line of scores ("${error.issues[0].path.join('.')}": ${error.issues[0].message})`,
    );
  const { set, rollout, scores } = data;
  return { set, result: scores ? { rollout, scores } : { rollout, error: data.error ?? '' } };
}
