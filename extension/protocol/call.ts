import type { z } from 'zod';

/**
 * Who may make a call. A webview may make only `view` and `blind-view` calls, and in blind mode only the latter,
 * whose results must give away no MC score, model score or other person's label. Paths belong in `host` calls.
 */
export type Reach = 'host' | 'view' | 'blind-view';

export interface Call<Schema extends z.ZodType = z.ZodType, Result = unknown> {
  reach: Reach;
  params: Schema;
  /** Only its type is used. On the way to a webview a result passes through JSON, so NaN arrives as null. */
  result?: Result;
}

export function call<Result = void>(): <Schema extends z.ZodType>(
  reach: Reach,
  params: Schema,
) => Call<Schema, Result> {
  return (reach, params) => ({ reach, params });
}
