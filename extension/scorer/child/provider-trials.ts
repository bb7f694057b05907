import { seededRandom } from '../../domain/random';
import { decoderShapeOf } from '../checkpoint/decoder-shape';
import { range, type Weights } from '../checkpoint/matrix';
import { towerAttention } from '../graphs/attention';
import { decoderGraph } from '../graphs/decoder';
import { Graph, type Feeds, type GraphOptions } from '../graphs/graph';
import { linear } from '../graphs/layers';
import { buildTrie } from '../passes/token-trie';
import { trieFeeder } from './trie-feeds';

/** A small graph with its inputs, on which a provider must agree with the CPU. */
export interface Trial {
  build: (options: GraphOptions) => Graph;
  feeds: Feeds;
}

const width = 128;

function noise(length: number, seed: number, scale = 1): Float32Array {
  const random = seededRandom(seed);
  return new Float32Array(length).map(() => (2 * random() - 1) * scale);
}

/** One layer of the real decoder, on two prompts that share a prefix. */
export function decoderTrial(): Trial {
  const shape = decoderShapeOf({
    model_type: 'llama',
    hidden_size: width,
    intermediate_size: width,
    num_hidden_layers: 1,
    num_attention_heads: 2,
    num_key_value_heads: 1,
  });
  const weights: Weights = {
    names: ['embed_tokens.weight'],
    shapeOf: () => [],
    matrix: (name, rows, columns) => ({
      name,
      rows,
      columns,
      read: (_, count) =>
        noise(
          count * columns,
          Buffer.from(name).reduce((a, b) => a + b),
          1.5 / Math.sqrt(columns),
        ),
    }),
  };
  const prompts = [1, 2].map((branch) => ({
    items: range(60).map((at) => (at < 30 ? at : at * branch)),
    reads: [40, 59],
  }));
  const trie = buildTrie(prompts, () => ({ rows: 1, columns: 1 }), false);
  return {
    build: (options) => decoderGraph(weights, shape, options),
    feeds: trieFeeder(shape)(trie, (item) => noise(width, item)),
  };
}

/** One channel in each token and in each row of weights, which the rotation spreads into the largest levels. */
export function integerTrial(): Trial {
  const size = 64;
  const firstChannel = (rows: number): Float32Array =>
    new Float32Array(rows * size).map((_, at) => Number(at % size === 0));
  const weight = {
    name: 'weight',
    rows: size,
    columns: size,
    read: (_: number, count: number) => firstChannel(count),
  };
  const build = (options: GraphOptions): Graph => {
    const graph = new Graph(options);
    return graph.finish(linear(graph, graph.input('rows', 'float32', [size, size]), { weight }));
  };
  return { build, feeds: { rows: [firstChannel(size), size, size] } };
}

/** The towers' attention, without and with a bias. */
export function towerTrial(): Trial {
  const [batch, tokens] = [2, 72];
  const build = (options: GraphOptions): Graph => {
    const graph = new Graph(options);
    const [q, k, v] = ['q', 'k', 'v'].map((name) =>
      graph.narrow(graph.input(name, 'float32', [batch, tokens, width])),
    );
    const biases = [undefined, graph.input('bias', 'float32', [batch, 1, tokens, tokens])];
    const results = biases.map((bias) => towerAttention(graph, { heads: 2, width, bias })(q, k, v));
    return graph.finish(graph.widen(graph.op('Concat', results, { axis: 0 })));
  };
  const rows = (seed: number): Feeds[string] => [
    noise(batch * tokens * width, seed, 2),
    batch,
    tokens,
    width,
  ];
  const bias: Feeds[string] = [noise(batch * tokens * tokens, 4), batch, 1, tokens, tokens];
  return { build, feeds: { q: rows(1), k: rows(2), v: rows(3), bias } };
}
