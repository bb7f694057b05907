import { z } from 'zod';
import { UserError } from '../domain/errors';
import type { RolloutScores, ScoreSet } from '../domain/score-set';
import type { JsonRecord } from './format';

export const scoreFormatVersion = 1;

const digestSchema = z.string().regex(/^[0-9a-f]{32}$/, 'expected 32 hexadecimal digits');

const lineSchema = z
  .object({
    formatVersion: z.literal(scoreFormatVersion),
    rollout: digestSchema,
    imageDigest: digestSchema.nullish(),
    // A table, such as pandas's, writes null for the one that a line lacks.
    scores: z.array(z.number().min(0).max(1)).min(1).nullish(),
    error: z.string().nullish(),
    set: z.object({
      key: z.string().min(1),
      name: z.string().min(1),
      kind: z.enum(['model', 'baseline', 'imported', 'synthetic']),
      meaning: z
        .string()
        .nullish()
        .transform((text) => text ?? undefined),
    }),
  })
  .refine(({ scores, error }) => !scores !== !error, {
    path: ['scores'],
    error: 'expected either scores or an error',
  });

/** Each line stands alone, so that files can be cut and joined. The place is for people, and is not read back. */
export function scoreLine(
  set: ScoreSet,
  result: RolloutScores,
  place?: { source: string; line: number },
): string {
  const { rollout, imageDigest, scores, error } = result;
  return `${JSON.stringify({ formatVersion: scoreFormatVersion, rollout, imageDigest, ...place, scores, error, set })}\n`;
}

export function scoresInRecord(record: JsonRecord): { set: ScoreSet; result: RolloutScores } {
  const { data, error } = lineSchema.safeParse(record);
  if (!data)
    throw new UserError(
      `it is not a line of scores ("${error.issues[0].path.join('.')}": ${error.issues[0].message})`,
    );
  const { set, rollout, scores } = data;
  const imageDigest = data.imageDigest ?? undefined;
  return {
    set,
    result: scores ? { rollout, imageDigest, scores } : { rollout, imageDigest, error: data.error ?? '' },
  };
}
