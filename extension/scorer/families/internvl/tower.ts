import { range, type Weights } from '../../checkpoint/matrix';
import { prefixOf } from '../../checkpoint/safetensors';
import { blockOrder } from '../../images/patches';
import { towerAttention } from '../../graphs/attention';
import { Graph, type GraphOptions } from '../../graphs/graph';
import { geluMlp, layerNorm, linear, Module, patchInput, thirdsOf, vector } from '../../graphs/layers';
import { floatWeight } from '../../graphs/stored-weights';
import type { TowerShape } from '../family';

export interface InternVitShape extends TowerShape {
  tileSize: number;
  thumbnail: boolean;
  epsilon: number;
}

/** The names in the InternVL authors' checkpoints, and in those that transformers saves. */
const namings = [
  {
    classToken: 'embeddings.class_embedding',
    positions: 'embeddings.position_embedding',
    patches: 'embeddings.patch_embedding',
    layers: 'encoder.layers',
    norms: ['norm1', 'norm2'],
    scales: ['ls1', 'ls2'],
    output: 'attn.proj',
    projector: ['mlp1.0', 'mlp1.1', 'mlp1.3'],
  },
  {
    classToken: 'embeddings.cls_token',
    positions: 'embeddings.position_embeddings',
    patches: 'embeddings.patch_embeddings.projection',
    layers: 'encoder.layer',
    norms: ['layernorm_before', 'layernorm_after'],
    scales: ['lambda_1', 'lambda_2'],
    output: 'attention.projection_layer',
    projector: ['layer_norm', 'linear_1', 'linear_2'].map((name) => `multi_modal_projector.${name}`),
  },
];

/** From the patches of whole tiles, in row order, to the decoder's embeddings. */
export function internVitGraph(
  weights: Weights,
  shape: InternVitShape,
  outputWidth: number,
  options: GraphOptions,
): Graph {
  const { width, heads, mlpWidth, epsilon, merge } = shape;
  const prefix = prefixOf(weights, ...namings.map(({ classToken }) => classToken));
  const tower = new Module(weights, prefix);
  const names = namings[tower.has(namings[0].classToken) ? 0 : 1];
  const side = shape.tileSize / shape.patchSize;
  const tokens = side * side + 1;
  const patchValues = 3 * shape.patchSize ** 2;
  const graph = new Graph(options);
  const byTile = (rows: string): string => graph.reshape(rows, [-1, tokens, width]);

  const patches = patchInput(graph, patchValues, shape);
  const embedded = graph.widen(linear(graph, patches, tower.projection(names.patches, width, patchValues)));
  const grid = graph.reshape(embedded, [-1, tokens - 1, width]);
  const classTokens = graph.op('Expand', [
    vector(graph, tower.matrix(names.classToken, width)),
    graph.op('Concat', [graph.op('Shape', [grid], { end: 1 }), graph.integers([1, width])], { axis: 0 }),
  ]);
  const positions = graph.weight(floatWeight(tower.matrix(names.positions, tokens, width), 'float32'));
  const placed = graph.op('Add', [graph.op('Concat', [classTokens, grid], { axis: 1 }), positions]);
  let hidden = graph.reshape(placed, [-1, width]);

  const attend = towerAttention(graph, { heads, width });
  for (const index of range(shape.layers)) {
    const layer = tower.child(`${names.layers}.${index}`);
    const addBranch = (branch: 0 | 1, compute: (normed: string) => string): void => {
      const normed = graph.narrow(layerNorm(graph, hidden, layer.child(names.norms[branch]), width, epsilon));
      const scale = vector(graph, layer.matrix(names.scales[branch], width));
      hidden = graph.op('Add', [hidden, graph.op('Mul', [graph.widen(compute(normed)), scale])]);
    };
    const inputs = layer.has('attn.qkv.weight')
      ? thirdsOf(layer.projection('attn.qkv', 3 * width, width))
      : ['q', 'k', 'v'].map((part) => layer.projection(`attention.${part}_proj`, width, width));
    addBranch(0, (normed) => {
      const [queries, keys, values] = inputs.map((part) => byTile(linear(graph, normed, part)));
      return linear(graph, attend(queries, keys, values), layer.projection(names.output, width, width));
    });
    addBranch(1, (normed) =>
      geluMlp(
        graph,
        normed,
        layer.projection('mlp.fc1', mlpWidth, width),
        layer.projection('mlp.fc2', width, mlpWidth),
      ),
    );
  }

  // One lookup drops the class token and brings the patches of each block together.
  const blocks = graph.integers(blockOrder(side, side, merge).map(([y, x]) => 1 + y * side + x));
  const mergedWidth = width * merge * merge;
  const merged = graph.reshape(graph.op('Gather', [byTile(hidden), blocks], { axis: 1 }), [-1, mergedWidth]);
  const [norm, first, second] = names.projector;
  const projector = new Module(weights, prefixOf(weights, `${norm}.weight`));
  const projected = geluMlp(
    graph,
    graph.narrow(layerNorm(graph, merged, projector.child(norm), mergedWidth, 1e-5)),
    projector.projection(first, outputWidth, mergedWidth),
    projector.projection(second, outputWidth, outputWidth),
  );
  return graph.finish(graph.widen(projected));
}
