import { closeSync, createReadStream, fstatSync, openSync, readSync } from 'node:fs';
import type { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { crc32 } from 'node:zlib';
import yauzl from 'yauzl';

/** The names are sorted, and `numbers` holds the fields of ZipEntry, in order, for each. */
export interface ZipListing {
  names: string[];
  numbers: Float64Array;
}

export interface ZipEntry {
  headerOffset: number;
  compressedSize: number;
  size: number;
  method: number;
  checksum: number;
}

/** yauzl makes two small reads for each entry, and the real archive has 214,557 of them. */
class ReadAheadFile extends yauzl.RandomAccessReader {
  private readonly block = Buffer.allocUnsafeSlow(1 << 18);
  private start = 0;
  private end = 0;

  constructor(
    private readonly path: string,
    private readonly file: number,
  ) {
    super();
  }

  override read(
    target: Buffer,
    offset: number,
    length: number,
    position: number,
    done: (error: Error | null, bytes?: number) => void,
  ): void {
    if (position < this.start || position + length > this.end) {
      this.start = position;
      this.end = position + readSync(this.file, this.block, 0, this.block.length, position);
    }
    const copied = this.block.copy(
      target,
      offset,
      position - this.start,
      Math.min(position + length, this.end) - this.start,
    );
    queueMicrotask(() => done(null, copied));
  }

  override _readStreamForRange(start: number, end: number): Readable {
    // A stream closes its descriptor when yauzl destroys it, so it needs one of its own.
    return createReadStream(this.path, { start, end: end - 1 });
  }
}

async function withZip<Result>(path: string, use: (zip: yauzl.ZipFile) => Promise<Result>): Promise<Result> {
  const file = openSync(path, 'r');
  try {
    const options = { autoClose: false, decodeStrings: false };
    return await use(
      await yauzl.fromRandomAccessReaderPromise(new ReadAheadFile(path, file), fstatSync(file).size, options),
    );
  } finally {
    closeSync(file);
  }
}

/** Linux's zip writes UTF-8 names without saying so. */
export function entryName(entry: yauzl.Entry): string {
  return entry.fileNameRaw
    .toString()
    .replaceAll('\\', '/')
    .replace(/^(\.\/)+/, '');
}

export function listZip(path: string): Promise<ZipListing> {
  return withZip(path, async (zip) => {
    // Of two entries with one name the later counts, as it does when the archive is unpacked.
    const entries = new Map<string, number[]>();
    for await (const entry of zip.eachEntry()) {
      const { relativeOffsetOfLocalHeader, compressedSize, uncompressedSize, compressionMethod } = entry;
      entries.set(entryName(entry), [
        relativeOffsetOfLocalHeader,
        compressedSize,
        uncompressedSize,
        compressionMethod,
        entry.crc32,
      ]);
    }
    const names = [...entries.keys()].sort();
    const numbers = new Float64Array(5 * names.length);
    names.forEach((name, index) => numbers.set(entries.get(name) ?? [], 5 * index));
    return { names, numbers };
  });
}

export function readZipEntry(path: string, entry: ZipEntry): Promise<Buffer> {
  return withZip(path, async (zip) => {
    const header = { relativeOffsetOfLocalHeader: entry.headerOffset, compressedSize: entry.compressedSize };
    const { fileDataStart } = await zip.readLocalFileHeaderPromise(header as yauzl.Entry, { minimal: true });
    const { compressedSize, size, method } = entry;
    const stream = await new Promise<Readable>((resolve, reject) =>
      zip.openReadStreamLowLevel(
        fileDataStart,
        compressedSize,
        0,
        compressedSize,
        method !== 0,
        size,
        (error, opened) => (error ? reject(error) : resolve(opened)),
      ),
    );
    const bytes = await buffer(stream);
    if (crc32(bytes) !== entry.checksum)
      throw new Error('the archive is damaged, encrypted or has just changed');
    return bytes;
  });
}
