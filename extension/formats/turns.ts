import { isRecord, textOf } from './fields';
import type { JsonRecord } from './format';

const speakers = new Map([
  ['user', 'human'],
  ['assistant', 'gpt'],
]);

/** The turns of a ShareGPT-style row, less the system prompt. */
export function turnsOf(record: JsonRecord): JsonRecord[] {
  const { conversations } = record;
  if (!Array.isArray(conversations)) return [];
  return conversations
    .filter(isRecord)
    .map(({ from, value }) => {
      const speaker = textOf(from)?.trim().toLowerCase() ?? '';
      return { from: speakers.get(speaker) ?? speaker, value };
    })
    .filter((turn) => turn.from !== 'system');
}
