import { closeSync, openSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import type { FieldMap, RememberedMap } from '../../domain/field-map';
import type { Job } from '../../domain/job';
import { fieldMapKey } from '../../formats/field-map';
import { limits } from '../../formats/limits';
import { fileState } from '../file-state';
import { forEachLine } from '../lines';
import type { SourceFile } from '../source-file';
import { cachedCopy } from './cached-copy';

const rangeBytes = 1 << 21;

/** Puts the map at the head of each object, and keeps every line where it was. */
async function writeMapped(
  { path, linesPath }: SourceFile,
  map: FieldMap,
  out: string,
  job: Job,
): Promise<void> {
  const opening = Buffer.from(`{"${fieldMapKey}":${JSON.stringify(map)},`);
  const lineFeed = Buffer.from('\n');
  const size = fileState(linesPath)?.size ?? 0;
  const file = openSync(out, 'w');
  try {
    for (let start = 0; start < size; start += rangeBytes) {
      const pieces: Buffer[] = [];
      forEachLine(
        { path: linesPath, start, end: Math.min(start + rangeBytes, size), size },
        {
          line(buffer, from, to) {
            const brace = /^(\xef\xbb\xbf)?\s*\{(?=\s*")/.exec(
              buffer.toString('latin1', from, Math.min(to, from + 64)),
            );
            if (brace) pieces.push(opening);
            pieces.push(Buffer.from(buffer.subarray(from + (brace?.[0].length ?? 0), to)), lineFeed);
          },
          // A line of that length stands in for it, to be refused in the same words.
          overlong: () => pieces.push(Buffer.alloc(limits.lineBytes + 1, 'x'), lineFeed),
        },
      );
      writeFileSync(file, Buffer.concat(pieces));
      job.report({ stage: 'Mapping fields', done: start, total: size, detail: basename(path) });
      await setImmediate(undefined, { signal: job.signal });
    }
  } finally {
    closeSync(file);
  }
}

export async function mappedCopy(source: SourceFile, map: RememberedMap, job: Job): Promise<string> {
  const file = '0.jsonl';
  const key = { original: source.path, slot: `mapped ${source.member ?? ''}`, recipe: JSON.stringify(map) };
  const { folder } = await cachedCopy(key, async (partial) => {
    await writeMapped(source, map, join(partial, file), job);
    return [{ file, unit: 'line' }];
  });
  return join(folder, file);
}
