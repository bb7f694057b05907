import { messageOf, UserError } from './errors';

/** What a later release wrote is refused whole, and never read in part. */
export function checkFormatVersion(version: unknown, current: number, name: string): void {
  if (typeof version === 'number' && version > current)
    throw new UserError(
      `${name} has format version ${version}, from a newer PRM Lens. Update PRM Lens to open it.`,
    );
}

/** Parses a JSON file that PRM Lens wrote with a `version`. The caller checks its shape. */
export function parseStored(text: string, current: number, name: string): unknown {
  let value: { version?: unknown } | null;
  try {
    // trim() takes the byte-order mark that an editor may have added.
    value = JSON.parse(text.trim()) as typeof value;
  } catch (error) {
    throw new UserError(`${name} is damaged, or is another kind of file (${messageOf(error)}).`);
  }
  checkFormatVersion(value?.version, current, name);
  return value;
}
