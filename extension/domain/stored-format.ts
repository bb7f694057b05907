import type { z } from 'zod';
import { messageOf, UserError } from './errors';

/** A kind of JSON file that PRM Lens writes with a `version`. */
export interface StoredFormat<Value> {
  version: number;
  /** Where the file names its `kind`: that name, and what users call it. */
  kind?: { name: string; noun: string };
  /** A plain check spares a short command the loading of zod. It may give the fault in place of false. */
  shape: z.ZodType<Value> | ((value: Record<string, unknown>) => boolean | string);
  /** What users should do if the file is damaged. */
  remedy?: string;
}

/** What a later release wrote is refused whole, and never read in part. */
export function checkFormatVersion(version: unknown, current: number, name: string): void {
  if (typeof version === 'number' && version > current)
    throw new UserError(
      `${name} has format version ${version}, from a newer PRM Lens. Update PRM Lens to open it.`,
    );
}

/** `name` is for messages. */
export function parseStored<Value>(
  text: string,
  { version, kind, shape, remedy }: StoredFormat<Value>,
  name: string,
): Value {
  const damaged = (detail: string): UserError =>
    new UserError(`${name} is damaged${detail}.${remedy ? ` ${remedy}` : ''}`);
  let value: Record<string, unknown>;
  try {
    // trim() takes the byte-order mark that an editor may have added.
    value = Object(JSON.parse(text.trim())) as typeof value;
  } catch (error) {
    throw damaged(`, or is another kind of file (${messageOf(error)})`);
  }
  checkFormatVersion(value.version, version, name);
  if (kind && value.kind !== kind.name) throw new UserError(`${name} is not ${kind.noun}.`);
  if (typeof shape === 'function') {
    const verdict = shape(value);
    if (verdict === true) return value as Value;
    throw damaged(verdict ? ` (${verdict})` : '');
  }
  const parsed = shape.safeParse(value);
  if (parsed.success) return parsed.data;
  const [{ path, message }] = parsed.error.issues;
  throw damaged(` ("${path.join('.')}": ${message})`);
}
