import { readFileSync } from 'node:fs';
import { messageOf, UserError } from '../../domain/errors';
import { isRecord } from '../../formats/fields';
import type { JsonRecord } from '../../formats/format';

/** Reads a file that PRM Lens wrote, and refuses one of another kind or a later version. */
export function readStoredJson(
  path: string,
  expected: { kind: string; version: number; noun: string },
): JsonRecord {
  const text = readFileSync(path, 'utf8');
  let value: unknown;
  try {
    // trim() takes the byte-order mark that an editor may have added.
    value = JSON.parse(text.trim());
  } catch (error) {
    throw new UserError(`${path} is not ${expected.noun}: ${messageOf(error)}.`);
  }
  if (!isRecord(value) || value.kind !== expected.kind)
    throw new UserError(`${path} is not ${expected.noun}.`);
  if (typeof value.version === 'number' && value.version > expected.version)
    throw new UserError(
      `${path} was written by a newer PRM Lens (format ${value.version}). Update to open it.`,
    );
  return value;
}
