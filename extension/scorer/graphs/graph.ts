import {
  elementTypes,
  type Attributes,
  type ElementType,
  type OnnxGraph,
  type OnnxTensor,
} from './onnx-format';
import { bytesOf, encodeFloats, type FloatType, type StoredWeight } from './stored-weights';

export type IntegerType = 'int8' | 'uint8';

export interface GraphOptions {
  /** The type of matrix products. The residual stream and the norms are always float32. */
  compute: FloatType;
  /** Whether weights are kept in 8 bits. */
  quantised: boolean;
  /** Where set, the products of those weights are computed in 8 bits too, and this is the weights' type. */
  integerProducts?: IntegerType;
  /**
   * Which one operator computes attention: ONNX's own, or Microsoft's, which on CUDA refuses to run without cuDNN.
   * With neither, plain products do, since some drivers compute these wrongly.
   */
  fusedAttention?: 'standard' | 'microsoft';
}

export type Feeds = Record<string, [values: Float32Array | Int32Array | Uint8Array, ...dims: number[]]>;

/** An ONNX graph under construction. Values are passed around by name. */
export class Graph {
  readonly parts: OnnxGraph = { nodes: [], inputs: [], outputs: [], initializers: [] };
  readonly weights: StoredWeight[] = [];
  private readonly constants = new Map<string, string>();

  constructor(public options: GraphOptions) {}

  /** What `build` adds is computed in float32, whatever the rest of the graph uses. */
  inFloat32(build: () => string): string {
    const { options } = this;
    this.options = { compute: 'float32', quantised: false };
    const result = build();
    this.options = options;
    return result;
  }

  input(name: string, type: ElementType, dims: (number | string)[]): string {
    this.parts.inputs.push({ name, type, dims });
    return name;
  }

  /** Every graph has one result, in float32. */
  finish(value: string): this {
    this.parts.nodes.push({ op: 'Identity', inputs: [value], outputs: ['result'], attributes: {} });
    this.parts.outputs.push({ name: 'result', type: 'float32' });
    return this;
  }

  op(op: string, inputs: string[], attributes: Attributes = {}): string {
    const output = `${op}_${this.parts.nodes.length}`;
    this.parts.nodes.push({ op, inputs, outputs: [output], attributes });
    return output;
  }

  weight(weight: StoredWeight): string {
    this.weights.push(weight);
    return weight.name;
  }

  integers(values: number[]): string {
    return this.constant('int64', [values.length], bytesOf(BigInt64Array.from(values, BigInt)));
  }

  floats(values: number[], type: FloatType = 'float32'): string {
    return this.constant(type, [values.length], encodeFloats(Float32Array.from(values), type));
  }

  reshape(value: string, dims: number[]): string {
    return this.op('Reshape', [value, this.integers(dims)]);
  }

  /** From float32 to the type of matrix products. */
  narrow(value: string): string {
    return this.options.compute === 'float32'
      ? value
      : this.op('Cast', [value], { to: elementTypes.float16 });
  }

  /** From the type of matrix products to float32. */
  widen(value: string): string {
    return this.options.compute === 'float32'
      ? value
      : this.op('Cast', [value], { to: elementTypes.float32 });
  }

  constant(type: OnnxTensor['type'], dims: number[], data: Uint8Array): string {
    const key = `${type} ${dims.join()} ${Buffer.from(data).toString('base64')}`;
    let name = this.constants.get(key);
    if (!name) {
      name = `constant_${this.constants.size}`;
      this.constants.set(key, name);
      this.parts.initializers.push({ name, type, dims, data });
    }
    return name;
  }
}
