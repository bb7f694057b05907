import { readFileSync } from 'node:fs';
import { parseStored, type StoredFormat } from '../domain/stored-format';

export function readStoredJson<Value>(path: string, format: StoredFormat<Value>): Value {
  return parseStored(readFileSync(path, 'utf8'), format, path);
}
