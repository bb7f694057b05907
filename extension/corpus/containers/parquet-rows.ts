import { hash } from 'node:crypto';
import { appendFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { asyncBufferFromFile, parquetReadObjects, type FileMetaData } from 'hyparquet';
import { compressors } from 'hyparquet-compressors';
import { isRecord } from '../../formats/fields';
import { imageTypeOf } from '../images/image-type';
import { checkUnpackedSize } from './allowance';
import { embeddedFolder } from './unpacking';

export interface RowGroupJob {
  path: string;
  size: number;
  folder: string;
  /** Lists the one row group to read. */
  metadata: FileMetaData;
  rowStart: number;
  out: string;
}

const flushLength = 1 << 20;

/** Writes a row group as JSON Lines, and its images as files named by their content. Returns the bytes written. */
export async function unpackRowGroup({ path, size, folder, metadata, out }: RowGroupJob): Promise<number> {
  const file = await asyncBufferFromFile(path);
  const rows = await parquetReadObjects({ file, metadata, compressors, utf8: false });
  const saved = new Set<string>();
  let written = 0;

  function saveImage(bytes: Buffer, ending: string): string {
    const name = `${embeddedFolder}/${hash('sha256', bytes).slice(0, 32)}.${ending}`;
    if (!saved.has(name)) {
      writeFileSync(join(folder, name), bytes);
      written += bytes.length;
    }
    saved.add(name);
    return name;
  }

  function plain(value: unknown): unknown {
    if (typeof value === 'bigint') return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
    if (Array.isArray(value)) return value.map(plain);
    if (!isRecord(value) || value instanceof Date) return value;
    // The hub stores an image as `{bytes, path}`.
    const raw: unknown = value instanceof Uint8Array ? value : value.bytes;
    if (raw instanceof Uint8Array) {
      const bytes = Buffer.from(raw.buffer, raw.byteOffset, raw.length);
      const type = imageTypeOf(bytes) ?? (value instanceof Uint8Array ? undefined : 'bin');
      return type ? saveImage(bytes, type) : bytes.toString();
    }
    // A column holds null for each row that had no such field.
    const fields = Object.entries(value).filter(([, field]) => field !== null && field !== undefined);
    return Object.fromEntries(fields.map(([name, field]) => [name, plain(field)]));
  }

  let text = '';
  for (const row of rows) {
    const line = `${JSON.stringify(plain(row))}\n`;
    checkUnpackedSize(path, size, (written += line.length));
    if ((text += line).length < flushLength) continue;
    appendFileSync(out, text);
    text = '';
  }
  appendFileSync(out, text);
  return written;
}
