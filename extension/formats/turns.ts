import { isRecord } from './fields';
import type { JsonRecord } from './format';

/** The turns of a ShareGPT-style row, less the system prompt. */
export function turnsOf(record: JsonRecord): JsonRecord[] {
  const { conversations } = record;
  return Array.isArray(conversations)
    ? conversations.filter(isRecord).filter((turn) => turn.from !== 'system')
    : [];
}
