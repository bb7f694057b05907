import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { UserError } from '../../domain/errors';
import { parseAs, weightFiles } from './checkpoint-files';
import { fromBfloat16, fromFloat16 } from './half-floats';
import { valueCount, type Matrix, type Weights } from './matrix';

const entrySchema = z.object({
  dtype: z.string(),
  shape: z.array(z.int().min(0)),
  data_offsets: z.tuple([z.int().min(0), z.int().min(0)]),
});

interface Entry {
  file: number;
  start: number;
  bytes: number;
  dtype: string;
  shape: number[];
}

const numberFormats: Partial<Record<string, [bytes: number, widen: (raw: ArrayBuffer) => Float32Array]>> = {
  F32: [4, (raw) => new Float32Array(raw)],
  F16: [2, (raw) => fromFloat16(new Uint16Array(raw))],
  BF16: [2, (raw) => fromBfloat16(new Uint16Array(raw))],
};

/** The format's own limit. */
const maxHeaderBytes = 100_000_000;

/** The weights of a checkpoint folder, over all of its shards. */
export class Safetensors implements Weights {
  readonly names: string[];
  private readonly entries = new Map<string, Entry>();
  private readonly files: number[] = [];

  constructor(
    private readonly folder: string,
    shards = weightFiles(folder),
  ) {
    try {
      for (const name of shards) this.addShard(join(folder, name));
    } catch (error) {
      this.close();
      throw error;
    }
    this.names = [...this.entries.keys()];
  }

  shapeOf(name: string): number[] {
    return this.entry(name).shape;
  }

  matrix(name: string, rows: number, columns: number): Matrix {
    const { file, start, bytes, dtype, shape } = this.entry(name);
    const transposed = shape.length === 2 && shape[0] !== rows;
    if (transposed || valueCount(shape) !== rows * columns) {
      throw new UserError(
        `${name} has the shape ${shape.join(' × ')}, but config.json implies ${rows} × ${columns}. Do they belong together?`,
      );
    }
    const format = Object.hasOwn(numberFormats, dtype) ? numberFormats[dtype] : undefined;
    if (!format) throw new UserError(`${name} is stored as ${dtype}. Use weights in BF16, F16 or F32.`);
    const [width, widen] = format;
    const rowBytes = columns * width;
    if (bytes !== rows * rowBytes)
      throw new UserError(`${name} does not take the bytes that its shape needs. The file is damaged.`);
    return {
      name,
      rows,
      columns,
      read: (firstRow, count) => widen(readBytes(file, start + firstRow * rowBytes, count * rowBytes)),
    };
  }

  close(): void {
    for (const file of this.files.splice(0)) closeSync(file);
  }

  private entry(name: string): Entry {
    const entry = this.entries.get(name);
    if (entry) return entry;
    throw new UserError(`The weights in ${this.folder} lack ${name}.`);
  }

  private addShard(path: string): void {
    const file = openSync(path, 'r');
    this.files.push(file);
    const { size } = fstatSync(file);
    const damaged = new UserError(
      `${path} is cut short, or is not a safetensors file (a Git LFS pointer, perhaps). Fetch it again.`,
    );
    const headerBytes = size < 8 ? Infinity : Number(new BigUint64Array(readBytes(file, 0, 8))[0]);
    if (headerBytes > Math.min(maxHeaderBytes, size - 8)) throw damaged;
    let header: unknown;
    try {
      header = JSON.parse(Buffer.from(readBytes(file, 8, headerBytes)).toString());
    } catch {
      throw damaged;
    }
    if (typeof header !== 'object' || header === null) throw damaged;
    for (const [name, value] of Object.entries(header)) {
      if (name === '__metadata__') continue;
      const { dtype, shape, data_offsets: offsets } = parseAs(entrySchema, value, path);
      if (8 + headerBytes + offsets[1] > size) throw damaged;
      this.entries.set(name, {
        file,
        dtype,
        shape,
        start: 8 + headerBytes + offsets[0],
        bytes: offsets[1] - offsets[0],
      });
    }
  }
}

function readBytes(file: number, position: number, length: number): ArrayBuffer {
  const bytes = new Uint8Array(length);
  for (let done = 0; done < length;) {
    const count = readSync(file, bytes, done, length - done, position + done);
    if (count === 0) throw new UserError('The checkpoint changed while it was being read. Try again.');
    done += count;
  }
  return bytes.buffer;
}

/** Checkpoints nest the same modules under different parents. Gives what precedes the first ending found. */
export function prefixOf(weights: Weights, ...endings: string[]): string {
  for (const ending of endings) {
    const name = weights.names.find((name) => name === ending || name.endsWith(`.${ending}`));
    if (name) return name.slice(0, -ending.length);
  }
  throw new UserError(`The checkpoint's weights lack ${endings.join(' or ')}.`);
}
