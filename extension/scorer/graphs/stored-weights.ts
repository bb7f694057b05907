import { toFloat16 } from '../checkpoint/half-floats';
import { valueCount, type Matrix } from '../checkpoint/matrix';
import type { ElementType } from './onnx-format';

export type FloatType = 'float32' | 'float16';

/** A tensor of the converted model. Its bytes are made only while they are being written. */
export interface StoredWeight {
  name: string;
  type: ElementType;
  dims: number[];
  chunks: () => Iterable<Uint8Array>;
}

export const quantisationBlock = 32;

const chunkValues = 1 << 20;

export function byteLengthOf({ type, dims }: StoredWeight): number {
  const width = { uint8: 1, int8: 1, float16: 2, float32: 4, int32: 4, int64: 8 }[type];
  return width * valueCount(dims);
}

export function bytesOf(values: ArrayBufferView): Uint8Array {
  return new Uint8Array(values.buffer, values.byteOffset, values.byteLength);
}

export function encodeFloats(values: Float32Array, type: FloatType): Uint8Array {
  return bytesOf(type === 'float16' ? toFloat16(values) : values);
}

export function* mapChunks<Chunk>(matrix: Matrix, convert: (values: Float32Array) => Chunk): Iterable<Chunk> {
  const step = Math.ceil(chunkValues / matrix.columns);
  for (let row = 0; row < matrix.rows; row += step) {
    yield convert(matrix.read(row, Math.min(step, matrix.rows - row)));
  }
}

export function floatWeight(matrix: Matrix, type: FloatType): StoredWeight {
  return {
    name: matrix.name,
    type,
    dims: matrix.columns === 1 ? [matrix.rows] : [matrix.rows, matrix.columns],
    chunks: () => mapChunks(matrix, (values) => encodeFloats(values, type)),
  };
}

function blockScales(values: Float32Array): Float32Array {
  const scales = new Float32Array(values.length / quantisationBlock);
  for (let block = 0, at = 0; block < scales.length; block++) {
    let largest = 0;
    for (const end = at + quantisationBlock; at < end; at++) {
      const magnitude = Math.abs(values[at]);
      if (magnitude > largest) largest = magnitude;
    }
    scales[block] = largest / 127;
  }
  return scales;
}

function blockLevels(values: Float32Array): Uint8Array {
  const scales = blockScales(values);
  const levels = new Uint8Array(values.length);
  for (let block = 0, at = 0; block < scales.length; block++) {
    const inverse = scales[block] > 0 ? 1 / scales[block] : 0;
    // 128 is MatMulNBits's zero. The store truncates, so the extra half rounds.
    for (const end = at + quantisationBlock; at < end; at++) levels[at] = values[at] * inverse + 128.5;
  }
  return levels;
}

/** The levels and the scales that MatMulNBits takes. */
export function quantisedWeights(matrix: Matrix, scaleType: FloatType): StoredWeight[] {
  const blocks = matrix.columns / quantisationBlock;
  return [
    {
      name: `${matrix.name}.levels`,
      type: 'uint8',
      dims: [matrix.rows, blocks, quantisationBlock],
      chunks: () => mapChunks(matrix, blockLevels),
    },
    {
      name: `${matrix.name}.scales`,
      type: scaleType,
      dims: [matrix.rows, blocks],
      chunks: () => mapChunks(matrix, (values) => encodeFloats(blockScales(values), scaleType)),
    },
  ];
}
