import { z } from 'zod';
import type { Caller, ServerApi } from './server-api';

export interface Classifier {
  /** Undefined for a model that answers only at its own step token. */
  classes?: number;
}

export const poolingSchema = z
  .object({ data: z.array(z.object({ data: z.array(z.array(z.number().nullable())) })).length(1) })
  .transform(({ data }) => data[0].data);

export const poolingBody = (ids: number[]): object => ({
  input: ids,
  task: 'token_classify',
  use_activation: true,
  add_special_tokens: false,
});

/** Undefined where the model generates. */
export async function probeClassifier(
  api: ServerApi,
  ids: number[],
  by: Caller,
): Promise<Classifier | undefined> {
  const rows = await api.askIfOffered('/pooling', poolingBody(ids), poolingSchema, by);
  return rows && { classes: rows.at(0)?.length };
}
