import type { JsonRecord } from './format';

/** What a data set calls one of its rows. `text` is the same for 7 and "7". */
export interface OwnId {
  text: string;
  numeric: boolean;
}

/** `line` is the record's JSON. */
export function ownIdOf(record: JsonRecord, field: string, line: Buffer): OwnId | undefined {
  const value = record[field];
  // An id is often a file's name, whose accents macOS spells another way.
  if (typeof value === 'string')
    return value === '' ? undefined : { text: value.normalize(), numeric: false };
  if (typeof value !== 'number') return undefined;
  if (Math.abs(value) <= Number.MAX_SAFE_INTEGER) return { text: String(value), numeric: true };
  // Parsing rounds a 64-bit id, so its digits are taken from the text.
  const spellings = line.toString().matchAll(new RegExp(`"${field}"\\s*:\\s*(-?\\d+)`, 'g'));
  const digits = [...spellings].find(([, each]) => Number(each) === value)?.[1];
  return { text: digits ?? String(value), numeric: true };
}
