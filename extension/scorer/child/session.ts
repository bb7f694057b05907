import { availableParallelism, cpus } from 'node:os';
import { InferenceSession, Tensor } from 'onnxruntime-node';
import type { Provider } from '../../protocol/scorer-child';
import type { Feeds } from '../graphs/graph';

export function openSession(model: string | Uint8Array, provider: Provider): Promise<InferenceSession> {
  const options: InferenceSession.SessionOptions = {
    // WebGPU would otherwise add up the products of 8-bit weights in fp16.
    executionProviders: [
      provider === 'webgpu' ? { name: provider, enableMatmulFp32Accumulation: true } : provider,
    ],
    // Left to itself, onnxruntime takes every core of the machine, also those that a scheduler gave to others.
    ...(availableParallelism() < cpus().length && { intraOpNumThreads: availableParallelism() }),
    // The arena is faster, but it grows in requests so large that Electron's allocator ends the process.
    enableCpuMemArena: !process.versions.electron,
    // Every pass has another length, so a plan of one pass's memory is never used again.
    enableMemPattern: false,
    logSeverityLevel: 4,
    extra: {
      session: {
        // Each graph has its own threads, and idle ones would otherwise spin against those at work.
        force_spinning_stop: '1',
        // CUDA's arena grows by doubling, so weights in it could take twice their size.
        ...(provider === 'cuda' && { use_device_allocator_for_initializers: '1' }),
      },
    },
  };
  return typeof model === 'string'
    ? InferenceSession.create(model, options)
    : InferenceSession.create(model, options);
}

/** Blocks this thread until the device has finished. */
export async function runSession(session: InferenceSession, feeds: Feeds): Promise<Float32Array> {
  const tensors = Object.entries(feeds).map(([name, [values, ...dims]]): [string, Tensor] => {
    const type =
      values instanceof Float32Array ? 'float32' : values instanceof Int32Array ? 'int32' : 'uint8';
    return [name, new Tensor(type, values, dims)];
  });
  const { result } = await session.run(Object.fromEntries(tensors));
  return result.data as Float32Array;
}
