import { range, type Weights } from '../../checkpoint/matrix';
import { prefixOf } from '../../checkpoint/safetensors';
import { hiddenKey, towerAttention } from '../../graphs/attention';
import { Graph, type GraphOptions } from '../../graphs/graph';
import {
  gatedMlp,
  geluMlp,
  linear,
  Module,
  patchInput,
  rmsNorm,
  rotaryInputs,
  thirdsOf,
} from '../../graphs/layers';
import type { QwenTowerShape } from '../qwen-images';

export interface QwenVitShape extends QwenTowerShape {
  /** Patches along a window's side. */
  window: number;
  fullAttentionLayers: number[];
}

const epsilon = 1e-6;

/** From the patches of one image, block by block, to the decoder's embeddings. The host lays out the windows. */
export function qwenVitGraph(
  weights: Weights,
  shape: QwenVitShape,
  outputWidth: number,
  options: GraphOptions,
): Graph {
  const { width, heads, mlpWidth } = shape;
  const tower = new Module(weights, prefixOf(weights, 'patch_embed.proj.weight'));
  const patchValues = 3 * shape.frames * shape.patchSize ** 2;
  const seats = shape.window ** 2;
  const graph = new Graph(options);
  const norm = (input: string, module: Module, name: string): string =>
    graph.narrow(rmsNorm(graph, input, module.matrix(`${name}.weight`, width), epsilon));

  const patches = patchInput(graph, patchValues, shape);
  const rotate = rotaryInputs(graph, width / heads);
  const patchOfSeat = graph.input('patchOfSeat', 'int32', ['windows', seats]);
  const seatOfPatch = graph.input('seatOfPatch', 'int32', ['tokens']);
  const emptySeats = graph.reshape(graph.input('emptySeats', 'float32', ['windows', seats]), [
    -1,
    1,
    1,
    seats,
  ]);
  const bias = graph.op('Expand', [
    graph.op('Mul', [emptySeats, graph.floats([hiddenKey[options.compute]])]),
    graph.integers([1, 1, seats, seats]),
  ]);
  const attendInWindows = towerAttention(graph, { heads, width, bias });
  const attendToAll = towerAttention(graph, { heads, width, headByHead: true });
  const seated = (rows: string): string =>
    graph.op('Gather', [graph.reshape(rows, [-1, width]), patchOfSeat], { axis: 0 });

  let hidden = graph.widen(linear(graph, patches, tower.projection('patch_embed.proj', width, patchValues)));
  for (const index of range(shape.layers)) {
    const layer = tower.child(`blocks.${index}`);
    const normed = norm(hidden, layer, 'norm1');
    const [q, k, values] = thirdsOf(layer.projection('attn.qkv', 3 * width, width)).map((part) =>
      linear(graph, normed, part),
    );
    const [queries, keys] = [rotate(q, width), rotate(k, width)];
    const mixed = shape.fullAttentionLayers.includes(index)
      ? attendToAll(queries, keys, graph.reshape(values, [1, -1, width]))
      : graph.op('Gather', [attendInWindows(seated(queries), seated(keys), seated(values)), seatOfPatch], {
          axis: 0,
        });
    hidden = graph.op('Add', [
      hidden,
      graph.widen(linear(graph, mixed, layer.projection('attn.proj', width, width))),
    ]);
    const mlp = (): string =>
      graph.widen(
        gatedMlp(graph, norm(hidden, layer, 'norm2'), [
          layer.projection('mlp.gate_proj', mlpWidth, width),
          layer.projection('mlp.up_proj', mlpWidth, width),
          layer.projection('mlp.down_proj', width, mlpWidth),
        ]),
      );
    // In the published 3B model, the last block's output passes 65,504, the largest float16.
    hidden = graph.op('Add', [hidden, index === shape.layers - 1 ? graph.inFloat32(mlp) : mlp()]);
  }

  const mergedWidth = width * shape.merge ** 2;
  const projected = geluMlp(
    graph,
    graph.reshape(norm(hidden, tower, 'merger.ln_q'), [-1, mergedWidth]),
    tower.projection('merger.mlp.0', mergedWidth, mergedWidth),
    tower.projection('merger.mlp.2', outputWidth, mergedWidth),
  );
  return graph.finish(graph.widen(projected));
}
