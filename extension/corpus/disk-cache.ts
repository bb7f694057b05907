import { hash } from 'node:crypto';
import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { deserialize, serialize } from 'node:v8';
import { writeAtomically } from '../platform/atomic-file';
import { cachePath } from '../platform/folders';
import { Fingerprinter } from './fingerprint';

// An entry is the length of a value, the value and its fingerprint, then any columns' bytes and theirs.
// Columns are read straight to where they will stay, so a large index is never held twice.

/** Raise this when a reader, the answer checker or the layout of a cached value changes. */
const cacheVersion = 5;
const fingerprintLength = 64;

/** A value worked out from one file, and valid while the file has this signature. */
export interface CacheKey {
  kind: string;
  path: string;
  signature: string;
}

function entryPath({ kind, path }: CacheKey): string {
  return cachePath('indexes', `${hash('sha256', path).slice(0, 32)}.${kind}`);
}

function bytesOf({ buffer, byteOffset, byteLength }: ArrayBufferView): Uint8Array {
  return new Uint8Array(buffer, byteOffset, byteLength);
}

function fingerprintOf(parts: Uint8Array[]): string {
  const fingerprinter = new Fingerprinter();
  for (const part of parts) fingerprinter.add(part);
  return fingerprinter.finish();
}

/** Fills the parts from where the file stands, and says whether the fingerprint after them is theirs. */
function readSound(file: number, parts: Uint8Array[]): boolean {
  const stored = Buffer.alloc(fingerprintLength);
  const whole = [...parts, stored].every((part) => readSync(file, part) === part.length);
  return whole && stored.toString('latin1') === fingerprintOf(parts);
}

/**
 * An entry that is missing, stale or damaged is simply built again. Its columns are read only if there is `room` for
 * them, which may be overwritten even when nothing is returned.
 */
export function readCached<Value>(key: CacheKey, room?: ArrayBufferView[]): Value | undefined {
  let file: number | undefined;
  try {
    file = openSync(entryPath(key), 'r');
    const length = new Uint32Array(1);
    readSync(file, length);
    const head = Buffer.allocUnsafeSlow(Math.min(length[0], fstatSync(file).size));
    if (!readSound(file, [head])) return undefined;
    const [version, signature, value] = deserialize(head) as [number, string, Value];
    if (version !== cacheVersion || signature !== key.signature) return undefined;
    return !room || readSound(file, room.map(bytesOf)) ? value : undefined;
  } catch {
    return undefined;
  } finally {
    if (file !== undefined) closeSync(file);
  }
}

/** A full or read-only cache folder costs time at the next start, and must not stop the work. */
export async function writeCached(
  key: CacheKey,
  value: unknown,
  columns: ArrayBufferView[] = [],
): Promise<void> {
  const head = serialize([cacheVersion, key.signature, value]);
  const body = columns.map(bytesOf);
  const parts = [
    bytesOf(Uint32Array.of(head.length)),
    head,
    fingerprintOf([head]),
    ...body,
    fingerprintOf(body),
  ];
  await writeAtomically(entryPath(key), parts).catch(() => undefined);
}
