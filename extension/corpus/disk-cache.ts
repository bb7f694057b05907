import { hash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { deserialize, serialize } from 'node:v8';
import { writeAtomically } from '../platform/atomic-file';
import { cachePath } from '../platform/folders';
import { blockTag } from './fingerprint';

/** Raise this when a reader or the layout of a cached value changes. */
const cacheVersion = 3;
const tagLength = 32;

/** A value worked out from one file, and valid while the file has this signature. */
export interface CacheKey {
  kind: string;
  path: string;
  signature: string;
}

function entryPath({ kind, path }: CacheKey): string {
  return cachePath('indexes', `${hash('sha256', path).slice(0, 32)}.${kind}`);
}

/** An entry that is missing, stale or damaged is simply built again. */
export function readCached<Value>(key: CacheKey): Value | undefined {
  try {
    const bytes = readFileSync(entryPath(key));
    const body = bytes.subarray(0, -tagLength);
    if (blockTag(body) !== bytes.toString('latin1', body.length)) return undefined;
    const [version, signature, value] = deserialize(body) as [number, string, Value];
    return version === cacheVersion && signature === key.signature ? value : undefined;
  } catch {
    return undefined;
  }
}

/** A full or read-only cache folder costs time at the next start, and must not stop the work. */
export async function writeCached(key: CacheKey, value: unknown): Promise<void> {
  const body = serialize([cacheVersion, key.signature, value]);
  await writeAtomically(entryPath(key), [body, blockTag(body)]).catch(() => undefined);
}
