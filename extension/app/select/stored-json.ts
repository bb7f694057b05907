import { readFileSync } from 'node:fs';
import { UserError } from '../../domain/errors';
import { parseStored } from '../../domain/stored-format';
import { isRecord } from '../../formats/fields';
import type { JsonRecord } from '../../formats/format';

/** Reads a file that PRM Lens wrote, and refuses one of another kind or a later version. */
export function readStoredJson(
  path: string,
  expected: { kind: string; version: number; noun: string },
): JsonRecord {
  const value = parseStored(readFileSync(path, 'utf8'), expected.version, path);
  if (isRecord(value) && value.kind === expected.kind) return value;
  throw new UserError(`${path} is not ${expected.noun}.`);
}
