import { UserError } from '../../domain/errors';
import type { Precision, Provider } from '../../protocol/scorer-child';
import { encodeWithWeights } from '../graphs/conversion';
import { Graph, type Feeds, type GraphOptions } from '../graphs/graph';
import { decoderTrial, integerTrial, towerTrial, type Trial } from './provider-trials';
import { openSession, runSession } from './session';

/** How the graphs are built for a provider that has passed its check. */
export interface Runtime {
  provider: Provider;
  decoder: GraphOptions;
  tower: GraphOptions;
}

const reference: GraphOptions = { compute: 'float32', quantised: false };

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
  };
  const fused: GraphOptions = { ...plain, fusedAttention: provider === 'cuda' ? 'standard' : 'microsoft' };
  if (provider === 'cpu') {
    // Signed weights are the faster, but without VNNI x86 adds their products in 16 bits, which overflow.
    const signed =
      plain.quantised && (await agrees(integerTrial(), provider, { ...plain, integerProducts: 'int8' }));
    const integerProducts = plain.quantised ? (signed ? 'int8' : 'uint8') : undefined;
    return { provider, decoder: { ...plain, integerProducts }, tower: { ...fused, integerProducts } };
  }

  const trial = decoderTrial();
  // Only CUDA's fused operator is known to keep its logits in float32, which a decoder's need.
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
  const [plainTower, fusedTower] = [plain, fused].map((options) => ({ ...options, quantised: false }));
  // WebGPU's fused operator makes tensors of its own, whose size could not be checked.
  const towerFuses =
    provider !== 'webgpu' && (await agrees(towerTrial(), provider, fusedTower).catch(() => false));
  return { provider, decoder, tower: towerFuses ? fusedTower : plainTower };
}
