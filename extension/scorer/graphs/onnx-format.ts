import protobuf from 'protobufjs';

/** The fields of onnx.proto that the graphs use. */
const schema = `syntax = "proto2";
message Model { optional int64 irVersion = 1; optional Graph graph = 7; repeated Opset opsets = 8; }
message Opset { optional string domain = 1; optional int64 version = 2; }
message Graph {
  repeated Node nodes = 1; optional string name = 2; repeated Tensor initializers = 5;
  repeated Value inputs = 11; repeated Value outputs = 12;
}
message Node {
  repeated string inputs = 1; repeated string outputs = 2; optional string name = 3; optional string op = 4;
  repeated Attribute attributes = 5; optional string domain = 7;
}
message Attribute {
  optional string name = 1; optional float f = 2; optional int64 i = 3; repeated int64 ints = 8; optional int32 type = 20;
}
message Tensor {
  repeated int64 dims = 1; optional int32 type = 2; optional string name = 8; optional bytes bytes = 9;
  repeated Entry external = 13; optional int32 location = 14;
}
message Entry { optional string key = 1; optional string value = 2; }
message Value { optional string name = 1; optional Type type = 2; }
message Type { optional TensorType tensor = 1; }
message TensorType { optional int32 type = 1; optional Shape shape = 2; }
message Shape { repeated Dimension dims = 1; }
message Dimension { optional int64 size = 1; optional string symbol = 2; }`;

export const elementTypes = { float32: 1, uint8: 2, int8: 3, int32: 6, int64: 7, float16: 10 } as const;
export type ElementType = keyof typeof elementTypes;

/** Numbers are integers unless they are wrapped. */
export type Attributes = Record<string, number | number[] | { float: number }>;

export interface OnnxNode {
  /** An operator of onnxruntime's own is written `com.microsoft.Name`. */
  op: string;
  inputs: string[];
  outputs: string[];
  attributes: Attributes;
}

export interface OnnxValue {
  name: string;
  type: ElementType;
  dims?: (number | string)[];
}

export interface OnnxTensor {
  name: string;
  type: ElementType;
  dims: number[];
  data: Uint8Array | { location: string; offset: number; length: number };
}

export interface OnnxGraph {
  nodes: OnnxNode[];
  inputs: OnnxValue[];
  outputs: OnnxValue[];
  initializers: OnnxTensor[];
}

function encodeNode({ op, inputs, outputs, attributes }: OnnxNode): object {
  const dot = op.lastIndexOf('.');
  return {
    name: outputs[0],
    domain: op.slice(0, Math.max(0, dot)),
    op: op.slice(dot + 1),
    inputs,
    outputs,
    attributes: Object.entries(attributes).map(([name, value]) => {
      if (typeof value === 'number') return { name, type: 2, i: value };
      return Array.isArray(value) ? { name, type: 7, ints: value } : { name, type: 1, f: value.float };
    }),
  };
}

function encodeValue({ name, type, dims }: OnnxValue): object {
  const shape = dims && {
    dims: dims.map((size) => (typeof size === 'number' ? { size } : { symbol: size })),
  };
  return { name, type: { tensor: { type: elementTypes[type], shape } } };
}

function encodeTensor({ name, type, dims, data }: OnnxTensor): object {
  const tensor = { name, dims, type: elementTypes[type] };
  if (data instanceof Uint8Array) return { ...tensor, bytes: data };
  const external = Object.entries(data).map(([key, value]) => ({ key, value: String(value) }));
  return { ...tensor, external, location: 1 };
}

export function encodeModel({ nodes, inputs, outputs, initializers }: OnnxGraph): Uint8Array {
  const graph = {
    name: 'prm-lens',
    nodes: nodes.map(encodeNode),
    inputs: inputs.map(encodeValue),
    outputs: outputs.map(encodeValue),
    initializers: initializers.map(encodeTensor),
  };
  const opsets = [
    // Attention came with 23. Without it the older set serves, of which every provider has more kernels.
    { domain: '', version: nodes.some(({ op }) => op === 'Attention') ? 23 : 20 },
    { domain: 'com.microsoft', version: 1 },
  ];
  return protobuf.parse(schema).root.lookupType('Model').encode({ irVersion: 9, opsets, graph }).finish();
}
