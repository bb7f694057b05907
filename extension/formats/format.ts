import type { Rollout } from '../domain/rollout';

export type JsonRecord = Record<string, unknown>;

export interface Format {
  /** Shown to users. */
  name: string;
  recognises: (record: JsonRecord) => boolean;
  /** Most rows hold one rollout. Throws a UserError that completes "The line was skipped because …". */
  read: (record: JsonRecord) => Rollout[];
}
