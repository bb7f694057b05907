import { range, type Weights } from '../../checkpoint/matrix';
import { prefixOf } from '../../checkpoint/safetensors';
import { towerAttention } from '../../graphs/attention';
import { Graph, type GraphOptions } from '../../graphs/graph';
import {
  geluMlp,
  layerNorm,
  linear,
  Module,
  patchInput,
  rotaryInputs,
  thirdsOf,
  vector,
  type Gelu,
} from '../../graphs/layers';
import type { QwenTowerShape } from '../qwen-images';

export interface Qwen3VitShape extends QwenTowerShape {
  gelu: Gelu;
  /** The rows of the table of learnt positions. */
  positions: number;
  /** DeepStack: the blocks whose outputs reach the decoder's first layers, each through a merger of its own. */
  deepStackLayers: number[];
}

const epsilon = 1e-6;

/** From the patches of one image, block by block, to the decoder's embeddings and its DeepStack features. */
export function qwen3VitGraph(
  weights: Weights,
  shape: Qwen3VitShape,
  outputWidth: number,
  options: GraphOptions,
): Graph {
  const { width, heads, mlpWidth } = shape;
  const tower = new Module(weights, prefixOf(weights, 'patch_embed.proj.weight'));
  const patchValues = 3 * shape.frames * shape.patchSize ** 2;
  const mergedWidth = width * shape.merge ** 2;
  const graph = new Graph(options);
  const norm = (input: string, module: Module, size = width): string =>
    graph.narrow(layerNorm(graph, graph.reshape(input, [-1, size]), module, size, epsilon));
  const merge = (input: string, merger: Module, normWidth: number): string =>
    graph.widen(
      geluMlp(
        graph,
        graph.reshape(norm(input, merger.child('norm'), normWidth), [-1, mergedWidth]),
        merger.projection('linear_fc1', mergedWidth, mergedWidth),
        merger.projection('linear_fc2', outputWidth, mergedWidth),
      ),
    );

  const patches = patchInput(graph, patchValues, shape);
  const rotate = rotaryInputs(graph, width / heads);
  const attend = towerAttention(graph, { heads, width, headByHead: true });
  const table = vector(graph, tower.matrix('pos_embed.weight', shape.positions, width));
  const positions = graph.op('MatMul', [
    graph.input('positionShares', 'float32', ['tokens', 1, 4]),
    graph.op('Gather', [table, graph.input('positionEntries', 'int32', ['tokens', 4])], { axis: 0 }),
  ]);
  let hidden = graph.op('Add', [
    graph.widen(linear(graph, patches, tower.projection('patch_embed.proj', width, patchValues))),
    graph.reshape(positions, [-1, width]),
  ]);

  const features: string[] = [];
  for (const index of range(shape.layers)) {
    const layer = tower.child(`blocks.${index}`);
    const normed = norm(hidden, layer.child('norm1'));
    const [queries, keys, values] = thirdsOf(layer.projection('attn.qkv', 3 * width, width)).map((part) =>
      linear(graph, normed, part),
    );
    const mixed = attend(rotate(queries, width), rotate(keys, width), graph.reshape(values, [1, -1, width]));
    hidden = graph.op('Add', [
      hidden,
      graph.widen(linear(graph, mixed, layer.projection('attn.proj', width, width))),
    ]);
    const update = geluMlp(
      graph,
      norm(hidden, layer.child('norm2')),
      layer.projection('mlp.linear_fc1', mlpWidth, width),
      layer.projection('mlp.linear_fc2', width, mlpWidth),
      shape.gelu,
    );
    hidden = graph.op('Add', [hidden, graph.widen(update)]);
    const merger = shape.deepStackLayers.indexOf(index);
    if (merger >= 0)
      features.push(merge(hidden, tower.child(`deepstack_merger_list.${merger}`), mergedWidth));
  }
  return graph.finish(
    graph.op('Concat', [merge(hidden, tower.child('merger'), width), ...features], { axis: 0 }),
  );
}
