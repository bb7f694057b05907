import { UserError } from '../../domain/errors';
import type { Provider } from '../../protocol/scorer-child';

export const providerNames: Record<Provider, string> = {
  cuda: 'CUDA',
  webgpu: 'WebGPU',
  dml: 'DirectML',
  coreml: 'CoreML',
  cpu: 'CPU',
};

/** Only what onnxruntime-node is built with: asked for another, it may run on the CPU without a word. */
const gpuProvidersByTarget: Partial<Record<string, Provider[]>> = {
  'linux-x64': ['cuda', 'webgpu'],
  'linux-arm64': [],
  'darwin-arm64': ['webgpu', 'coreml'],
  'win32-x64': ['webgpu', 'dml'],
  'win32-arm64': ['webgpu', 'dml'],
};

/** Best first. */
export function gpuProviders(): Provider[] {
  const target = `${process.platform}-${process.arch}`;
  const providers = gpuProvidersByTarget[target];
  if (providers) return providers;
  throw new UserError(
    `onnxruntime has no build for ${target}. Score on another machine, and import the scores here.`,
  );
}
