import { mappedParts, type FieldMap } from '../domain/field-map';
import { valueAt } from '../formats/field-map';
import type { JsonRecord } from '../formats/format';
import { parseRecord, readRecord } from '../formats/line';
import { fileState } from './file-state';
import { forEachLine } from './lines';

const sampledBytes = 1 << 18;

function succeeds(attempt: () => unknown): boolean {
  try {
    attempt();
    return true;
  } catch {
    return false;
  }
}

/** The records at the start of a file, or none if a known format reads any of them. */
export function unreadRecords(linesPath: string): JsonRecord[] {
  const size = fileState(linesPath)?.size ?? 0;
  const records: JsonRecord[] = [];
  let known = false;
  forEachLine(
    { path: linesPath, start: 0, end: Math.min(size, sampledBytes), size },
    {
      line(buffer, from, to) {
        if (!known && succeeds(() => records.push(parseRecord(buffer.subarray(from, to)))))
          known = succeeds(() => readRecord(records[records.length - 1]));
      },
      overlong: () => undefined,
    },
  );
  return known ? [] : records;
}

export function hasField(records: JsonRecord[], path: string): boolean {
  return records.some((record) => [valueAt(record, path)].flat().some((value) => value !== undefined));
}

/** The first map whose every field the records have. Part of a map would drop images or scores without a word. */
export function fittingMap(records: JsonRecord[], maps: readonly FieldMap[]): FieldMap | undefined {
  return maps.find((map) => mappedParts.every((part) => !map[part] || hasField(records, map[part])));
}
