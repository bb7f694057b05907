import { range, type Matrix } from '../checkpoint/matrix';
import type { Graph, IntegerType } from './graph';
import { bytesOf, mapChunks, type StoredWeight } from './stored-weights';

/**
 * A few channels of a transformer's activations are far larger than the rest, and would take all 8 bits. So inputs
 * and weights are both turned by a Hadamard matrix of this size, which spreads each channel and keeps their product.
 */
export const rotationBlock = 64;

const unsignedZero = 128;

/** The fast Walsh-Hadamard transform of each block, in place. */
function rotate(values: Float32Array): Float32Array {
  for (let span = 1; span < rotationBlock; span *= 2) {
    for (let start = 0; start < values.length; start += 2 * span) {
      for (let at = start; at < start + span; at++) {
        const first = values[at];
        const second = values[at + span];
        values[at] = (first + second) * Math.SQRT1_2;
        values[at + span] = (first - second) * Math.SQRT1_2;
      }
    }
  }
  return values;
}

/** The levels, as [inputs, outputs], and after them each output's scale. */
function integerWeights(matrix: Matrix, type: IntegerType): StoredWeight[] {
  const { name, rows, columns } = matrix;
  const scales = new Float32Array(rows);
  // The store truncates and wraps at 256, so the extra half rounds.
  const offset = 0.5 + (type === 'int8' ? 256 : unsignedZero);
  function* levels(): Iterable<Uint8Array> {
    const whole = new Uint8Array(rows * columns);
    let row = 0;
    for (const values of mapChunks(matrix, rotate)) {
      for (let start = 0; start < values.length; start += columns, row++) {
        let largest = 0;
        for (let at = start; at < start + columns; at++) largest = Math.max(largest, Math.abs(values[at]));
        scales[row] = largest / 127;
        const inverse = largest > 0 ? 127 / largest : 0;
        for (let at = 0; at < columns; at++) whole[at * rows + row] = values[start + at] * inverse + offset;
      }
    }
    yield whole;
  }
  return [
    { name: `${name}.rotated`, type, dims: [columns, rows], chunks: levels },
    // Weights are written in order, so the levels have been made by now.
    { name: `${name}.scales`, type: 'float32', dims: [rows], chunks: () => [bytesOf(scales)] },
  ];
}

const rotation = bytesOf(
  rotate(Float32Array.from(range(rotationBlock ** 2), (at) => Number(at % (rotationBlock + 1) === 0))),
);

/** `input` × `weight`ᵀ in 8-bit integers. Each token has its own scale, so no prompt changes another's score. */
export function integerProduct(graph: Graph, input: string, weight: Matrix, type: IntegerType): string {
  const blocks = graph.op('MatMul', [
    graph.reshape(input, [-1, rotationBlock]),
    graph.constant('float32', [rotationBlock, rotationBlock], rotation),
  ]);
  const rotated = graph.reshape(blocks, [-1, weight.columns]);
  const [most, least] = ['ReduceMax', 'ReduceMin'].map((op) => graph.op(op, [rotated, graph.integers([1])]));
  const largest = graph.op('Max', [most, graph.op('Neg', [least]), graph.floats([1e-20])]);
  const scales = graph.op('Mul', [largest, graph.floats([1 / 127])]);
  const perToken = graph.reshape(scales, [-1]);
  const zero = graph.constant('uint8', [], Uint8Array.of(unsignedZero));
  const zeros = graph.op('Expand', [zero, graph.op('Shape', [perToken])]);
  const [weightLevels, weightScales] = integerWeights(weight, type).map((part) => graph.weight(part));
  const product = graph.op('com.microsoft.MatMulIntegerToFloat', [
    graph.op('QuantizeLinear', [rotated, perToken, zeros], { axis: 0 }),
    weightLevels,
    graph.floats([1]),
    weightScales,
    zero,
    ...(type === 'uint8' ? [zero] : []),
  ]);
  return graph.op('Mul', [product, scales]);
}
