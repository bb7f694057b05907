import { UserError } from '../../domain/errors';
import { seededRandom } from '../../domain/random';
import type { Precision, Provider } from '../../protocol/scorer-child';
import { decoderShapeOf } from '../checkpoint/decoder-shape';
import { range, type Weights } from '../checkpoint/matrix';
import { towerAttention } from '../graphs/attention';
import { encodeWithWeights } from '../graphs/conversion';
import { decoderGraph } from '../graphs/decoder';
import { Graph, type GraphOptions } from '../graphs/graph';
import { buildTrie } from '../passes/token-trie';
import { openSession, runSession, type Feeds } from './session';
import { trieFeeder } from './trie-feeds';

/** How the graphs are built for a provider that has passed its check. */
export interface Runtime {
  provider: Provider;
  decoder: GraphOptions;
  tower: GraphOptions;
}

interface Trial {
  build: (options: GraphOptions) => Graph;
  feeds: Feeds;
}

const width = 128;
const reference: GraphOptions = { compute: 'float32', quantised: false, fusedAttention: false };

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

async function withSession<Result>(
  graph: Graph,
  provider: Provider,
  use: (run: (feeds: Feeds) => Promise<Float32Array>) => Promise<Result>,
): Promise<Result> {
  const session = await openSession(encodeWithWeights(graph), provider);
  return use((feeds) => runSession(session, feeds)).finally(() => session.release());
}

export async function agrees(
  { build, feeds }: Trial,
  provider: Provider,
  options: GraphOptions,
): Promise<boolean> {
  const actual = await withSession(build(options), provider, (run) => run(feeds));
  const expected = await withSession(build({ ...reference, quantised: options.quantised }), 'cpu', (run) =>
    run(feeds),
  );
  const tolerance = options.compute === 'float32' ? 2e-3 : 2e-2;
  return expected.every((value, at) => Math.abs(value - actual[at]) < tolerance);
}

async function secondsForProduct(provider: Provider): Promise<number> {
  const size = 1024;
  const graph = new Graph(reference);
  const square = graph.input('square', 'float32', [size, size]);
  const feeds: Feeds = { square: [new Float32Array(size * size).fill(0.5), size, size] };
  return withSession(graph.finish(graph.op('MatMul', [square, square])), provider, async (run) => {
    await run(feeds);
    const start = performance.now();
    await run(feeds);
    return (performance.now() - start) / 1000;
  });
}

/** A session that opens proves nothing: drivers have given wrong values without any error. */
export async function checkProvider(
  provider: Provider,
  precision: Precision,
  mustBeFast: boolean,
): Promise<Runtime> {
  const half = precision === 'fp16' || (precision === 'int8' && provider !== 'cpu');
  const plain: GraphOptions = {
    compute: half ? 'float16' : 'float32',
    quantised: precision === 'int8',
    fusedAttention: false,
  };
  const fusedTower = { ...plain, quantised: false, fusedAttention: true };
  if (provider === 'cpu') return { provider, decoder: plain, tower: fusedTower };

  const trial = decoderTrial();
  // Only CUDA's fused operator is known to keep its logits in float32, which a decoder's need.
  const fused = { ...plain, fusedAttention: true };
  const decoder =
    provider === 'cuda' && (await agrees(trial, provider, fused).catch(() => false)) ? fused : plain;
  if (decoder === plain && !(await agrees(trial, provider, plain))) {
    throw new UserError("its results differ from the CPU's on a small graph");
  }
  if (mustBeFast) {
    const seconds = await secondsForProduct(provider);
    // Any real GPU takes a few milliseconds, however many cores the CPU has.
    const slowdown = seconds > 0.05 ? seconds / (await secondsForProduct('cpu')) : 1;
    if (slowdown > 2)
      throw new UserError(`it is ${slowdown.toFixed(0)} times slower than the CPU, as software drivers are`);
  }
  const fusedAttention = await agrees(towerTrial(), provider, fusedTower).catch(() => false);
  return { provider, decoder, tower: { ...fusedTower, fusedAttention } };
}
