import { UserError } from '../../domain/errors';
import type { DecoderShape } from '../checkpoint/decoder-shape';
import { range, type Matrix, type Weights } from '../checkpoint/matrix';
import { prefixOf } from '../checkpoint/safetensors';
import { treeAttention } from './attention';
import { Graph, type GraphOptions } from './graph';
import { gatedMlp, linear, Module, partOf, rmsNorm, rotaryInputs, type Projection } from './layers';

interface Layer {
  norms: Matrix[];
  /** Queries, keys, values and output. */
  attention: Projection[];
  /** Gate, up and down. */
  mlp: Projection[];
}

const embeddingNames = { llama: 'embed_tokens.weight', internlm2: 'tok_embeddings.weight' };

function llamaLayer(layer: Module, { width, heads, keyHeads, headSize, mlpWidth }: DecoderShape): Layer {
  return {
    norms: ['input_layernorm', 'post_attention_layernorm'].map((name) =>
      layer.matrix(`${name}.weight`, width),
    ),
    attention: [
      layer.projection('self_attn.q_proj', heads * headSize, width),
      layer.projection('self_attn.k_proj', keyHeads * headSize, width),
      layer.projection('self_attn.v_proj', keyHeads * headSize, width),
      layer.projection('self_attn.o_proj', width, heads * headSize),
    ],
    mlp: [
      layer.projection('mlp.gate_proj', mlpWidth, width),
      layer.projection('mlp.up_proj', mlpWidth, width),
      layer.projection('mlp.down_proj', width, mlpWidth),
    ],
  };
}

/** InternLM2 stores, for each key head, that group's queries, then its key, then its value. */
function internLm2Layer(layer: Module, { width, heads, keyHeads, headSize, mlpWidth }: DecoderShape): Layer {
  const group = heads / keyHeads;
  const fused = layer.projection('attention.wqkv', (heads + 2 * keyHeads) * headSize, width);
  const part = (firstHead: number, count: number): Projection =>
    partOf(
      fused,
      range(keyHeads).map((keyHead) => (keyHead * (group + 2) + firstHead) * headSize),
      count * headSize,
    );
  return {
    norms: ['attention_norm', 'ffn_norm'].map((name) => layer.matrix(`${name}.weight`, width)),
    attention: [
      part(0, group),
      part(group, 1),
      part(group + 1, 1),
      layer.projection('attention.wo', width, heads * headSize),
    ],
    mlp: [
      layer.projection('feed_forward.w1', mlpWidth, width),
      layer.projection('feed_forward.w3', mlpWidth, width),
      layer.projection('feed_forward.w2', width, mlpWidth),
    ],
  };
}

export function checkTokenId(id: number, { rows }: Matrix): void {
  if (id < rows) return;
  throw new UserError(
    `The tokenizer gave token ${id}, but the weights end at ${rows - 1}. A token that was added in training needs its embeddings saved, as with PEFT's modules_to_save.`,
  );
}

/** The host looks tokens up in this table, which keeps up to 2 GB out of the device's memory. */
export function embeddingTable(weights: Weights, { layout, width }: DecoderShape): Matrix {
  const name = prefixOf(weights, embeddingNames[layout]) + embeddingNames[layout];
  return weights.matrix(name, weights.shapeOf(name)[0], width);
}

/** From the embeddings of a token trie to the final hidden states at the read positions. */
export function decoderGraph(weights: Weights, shape: DecoderShape, options: GraphOptions): Graph {
  const { width, heads, keyHeads, headSize, epsilon } = shape;
  const model = new Module(weights, prefixOf(weights, embeddingNames[shape.layout]));
  const readLayer = shape.layout === 'llama' ? llamaLayer : internLm2Layer;
  const graph = new Graph(options);
  let hidden = graph.input('embeddings', 'float32', ['tokens', width]);
  const reads = graph.input('reads', 'int32', ['reads']);
  const rotate = rotaryInputs(graph, headSize);
  const attend = treeAttention(graph, shape);

  for (const index of range(shape.layers)) {
    const layer = model.child(`layers.${index}`);
    const { norms, attention, mlp } = readLayer(layer, shape);
    const normHeads = (rows: string, name: string): string => {
      if (!shape.headNorms) return rows;
      const scale = layer.matrix(`self_attn.${name}.weight`, headSize);
      return graph.narrow(rmsNorm(graph, graph.reshape(graph.widen(rows), [-1, headSize]), scale, epsilon));
    };
    // After the last attention no token looks at another, so only those that are read matter.
    const needed = (rows: string): string =>
      index === shape.layers - 1 ? graph.op('Gather', [rows, reads], { axis: 0 }) : rows;
    const normed = graph.narrow(rmsNorm(graph, hidden, norms[0], epsilon));
    const [queries, keys, values] = attention.slice(0, 3).map((part) => linear(graph, normed, part));
    const mixed = attend(
      rotate(normHeads(queries, 'q_norm'), heads * headSize),
      rotate(normHeads(keys, 'k_norm'), keyHeads * headSize),
      values,
    );
    hidden = graph.op('Add', [needed(hidden), graph.widen(linear(graph, needed(mixed), attention[3]))]);
    const update = gatedMlp(graph, graph.narrow(rmsNorm(graph, hidden, norms[1], epsilon)), mlp);
    hidden = graph.op('Add', [hidden, graph.widen(update)]);
    if (index < shape.imageLayers) {
      const features = graph.input(`imageFeatures${index}`, 'float32', ['tokens', width]);
      hidden = graph.op('Add', [hidden, needed(features)]);
    }
  }
  return graph.finish(rmsNorm(graph, hidden, model.matrix('norm.weight', width), epsilon));
}
