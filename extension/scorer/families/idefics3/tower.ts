import { range, type Weights } from '../../checkpoint/matrix';
import { prefixOf } from '../../checkpoint/safetensors';
import { towerAttention } from '../../graphs/attention';
import { Graph, type GraphOptions } from '../../graphs/graph';
import { geluMlp, layerNorm, linear, Module, patchInput, vector, type Gelu } from '../../graphs/layers';
import { blockOrder } from '../../images/patches';
import type { TowerShape } from '../family';

export interface SiglipShape extends TowerShape {
  epsilon: number;
  gelu: Gelu;
  tileSize: number;
  longestEdge: number;
  /** Whether an image is cut into tiles, or shrunk to one. */
  splits: boolean;
}

/** From the patches of whole tiles, in row order, to the decoder's embeddings. */
export function siglipGraph(
  weights: Weights,
  shape: SiglipShape,
  outputWidth: number,
  options: GraphOptions,
): Graph {
  const { width, heads, mlpWidth, epsilon, merge } = shape;
  const tower = new Module(weights, prefixOf(weights, 'embeddings.patch_embedding.weight'));
  const side = Math.floor(shape.tileSize / shape.patchSize);
  const patchValues = 3 * shape.patchSize ** 2;
  const graph = new Graph(options);
  const byTile = (rows: string): string => graph.reshape(rows, [-1, side * side, width]);
  const norm = (input: string, module: Module): string =>
    graph.narrow(layerNorm(graph, input, module, width, epsilon));

  const patches = patchInput(graph, patchValues, shape);
  const embedded = linear(graph, patches, tower.projection('embeddings.patch_embedding', width, patchValues));
  const positions = vector(graph, tower.matrix('embeddings.position_embedding.weight', side * side, width));
  let hidden = graph.reshape(graph.op('Add', [byTile(graph.widen(embedded)), positions]), [-1, width]);

  const attend = towerAttention(graph, { heads, width });
  for (const index of range(shape.layers)) {
    const layer = tower.child(`encoder.layers.${index}`);
    const project = (input: string, name: string): string =>
      linear(graph, input, layer.projection(`self_attn.${name}_proj`, width, width));
    const normed = norm(hidden, layer.child('layer_norm1'));
    const [queries, keys, values] = ['q', 'k', 'v'].map((name) => byTile(project(normed, name)));
    hidden = graph.op('Add', [hidden, graph.widen(project(attend(queries, keys, values), 'out'))]);
    const update = geluMlp(
      graph,
      norm(hidden, layer.child('layer_norm2')),
      layer.projection('mlp.fc1', mlpWidth, width),
      layer.projection('mlp.fc2', width, mlpWidth),
      shape.gelu,
    );
    hidden = graph.op('Add', [hidden, graph.widen(update)]);
  }

  // The pixel shuffle is one lookup, which brings the patches of each block together.
  const blocks = graph.integers(blockOrder(side, side, merge).map(([y, x]) => y * side + x));
  const shuffled = graph.op('Gather', [byTile(norm(hidden, tower.child('post_layernorm'))), blocks], {
    axis: 1,
  });
  const mergedWidth = width * merge * merge;
  const connector = new Module(weights, prefixOf(weights, 'modality_projection.proj.weight'));
  const projection = connector.projection('modality_projection.proj', outputWidth, mergedWidth);
  return graph.finish(graph.widen(linear(graph, graph.reshape(shuffled, [-1, mergedWidth]), projection)));
}
