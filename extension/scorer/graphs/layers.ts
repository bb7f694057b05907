import { pickRows, range, type Matrix, type Weights } from '../checkpoint/matrix';
import type { Normalisation } from '../images/preprocessor';
import type { Graph } from './graph';
import { integerProduct, rotationBlock } from './integer-products';
import { elementTypes } from './onnx-format';
import { floatWeight, quantisationBlock, quantisedWeights } from './stored-weights';

export interface Projection {
  weight: Matrix;
  bias?: Matrix;
}

/** A module's weights, looked up by the rest of their names. */
export class Module {
  constructor(
    private readonly weights: Weights,
    private readonly prefix: string,
  ) {}

  child(name: string): Module {
    return new Module(this.weights, `${this.prefix}${name}.`);
  }

  has(name: string): boolean {
    return this.weights.names.includes(this.prefix + name);
  }

  matrix(name: string, rows: number, columns = 1): Matrix {
    return this.weights.matrix(this.prefix + name, rows, columns);
  }

  projection(name: string, outputs: number, inputs: number): Projection {
    return {
      weight: this.matrix(`${name}.weight`, outputs, inputs),
      bias: this.has(`${name}.bias`) ? this.matrix(`${name}.bias`, outputs) : undefined,
    };
  }
}

/** Some of the outputs of a fused projection, as in `pickRows`. */
export function partOf({ weight, bias }: Projection, starts: number[], length: number): Projection {
  return { weight: pickRows(weight, starts, length), bias: bias && pickRows(bias, starts, length) };
}

/** Queries, keys and values, where they are stored one after another. */
export function thirdsOf(fused: Projection): Projection[] {
  const width = fused.weight.rows / 3;
  return range(3).map((third) => partOf(fused, [third * width], width));
}

/** Takes and gives [rows, width] in the compute type. Weights keep their stored order, so none is transposed. */
export function linear(graph: Graph, input: string, { weight, bias }: Projection): string {
  const { compute, quantised, integerProducts } = graph.options;
  const offsets = bias ? [graph.weight(floatWeight(bias, compute))] : [];
  if (!quantised || weight.columns % quantisationBlock !== 0) {
    return graph.op('Gemm', [input, graph.weight(floatWeight(weight, compute)), ...offsets], { transB: 1 });
  }
  const product =
    integerProducts && weight.columns % rotationBlock === 0
      ? integerProduct(graph, input, weight, integerProducts)
      : graph.op(
          'com.microsoft.MatMulNBits',
          [input, ...quantisedWeights(weight, compute).map((part) => graph.weight(part))],
          { K: weight.columns, N: weight.rows, bits: 8, block_size: quantisationBlock },
        );
  return bias ? graph.op('Add', [product, ...offsets]) : product;
}

export function vector(graph: Graph, values: Matrix): string {
  return graph.weight(floatWeight(values, 'float32'));
}

export function rmsNorm(graph: Graph, input: string, scale: Matrix, epsilon: number): string {
  const attributes = { axis: -1, epsilon: { float: epsilon } };
  return graph.op('SimplifiedLayerNormalization', [input, vector(graph, scale)], attributes);
}

export function layerNorm(graph: Graph, input: string, norm: Module, width: number, epsilon: number): string {
  const parameters = ['weight', 'bias'].map((name) => vector(graph, norm.matrix(name, width)));
  return graph.op('LayerNormalization', [input, ...parameters], { axis: -1, epsilon: { float: epsilon } });
}

export function gatedMlp(graph: Graph, input: string, [gate, up, down]: Projection[]): string {
  // With an alpha of 1 this is SiLU, in one operator.
  const opening = graph.op('com.microsoft.QuickGelu', [linear(graph, input, gate)], { alpha: { float: 1 } });
  return linear(graph, graph.op('Mul', [opening, linear(graph, input, up)]), down);
}

/** By their names in config.json. */
const geluOperators = { gelu: 'com.microsoft.Gelu', gelu_pytorch_tanh: 'com.microsoft.FastGelu' };
export type Gelu = keyof typeof geluOperators;

export function geluMlp(
  graph: Graph,
  input: string,
  first: Projection,
  second: Projection,
  gelu: Gelu = 'gelu',
): string {
  return linear(graph, graph.op(geluOperators[gelu], [linear(graph, input, first)]), second);
}

/** Rotates [tokens, width] and gives [1, tokens, width]. The host supplies each token's angles. */
export function rotaryInputs(graph: Graph, headSize: number): (input: string, width: number) => string {
  const angles = ['cosines', 'sines'].map((name) =>
    graph.narrow(graph.input(name, 'float32', ['tokens', headSize / 2])),
  );
  return (input, width) =>
    graph.op('com.microsoft.RotaryEmbedding', [
      graph.reshape(input, [1, -1, width]),
      graph.integers([0]),
      ...angles,
    ]);
}

/** Patches arrive as bytes, one channel after another, which is a quarter of the traffic of floats. */
export function patchInput(graph: Graph, patchValues: number, { mean, deviation }: Normalisation): string {
  const bytes = graph.input('patches', 'uint8', ['tokens', patchValues]);
  const channels = range(patchValues).map((at) => Math.floor((3 * at) / patchValues));
  const scaled = graph.op('Mul', [
    graph.op('Cast', [bytes], { to: elementTypes.float32 }),
    graph.floats(channels.map((channel) => 1 / (255 * deviation[channel]))),
  ]);
  const offsets = graph.floats(channels.map((channel) => mean[channel] / deviation[channel]));
  return graph.narrow(graph.op('Sub', [scaled, offsets]));
}
