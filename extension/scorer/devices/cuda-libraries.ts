import { existsSync, readdirSync } from 'node:fs';
import { delimiter, dirname, basename, join } from 'node:path';
import { UserError } from '../../domain/errors';
import { cachePath } from '../../platform/folders';

/** That of onnxruntime-node, whose binding loads these libraries. */
export const runtimeVersion = '1.31.1';

const providerLibrary = 'libonnxruntime_providers_cuda.so';
const nvidiaLibrary = /^lib(cublas|cudart|curand|cudnn|nvrtc)\.so\.\d+$/;
const maxDepth = 7;

export function fetchedCudaFolder(): string {
  return cachePath('cuda', runtimeVersion);
}

/** In a Python environment, only the folders on the way to these libraries are entered. */
function librariesUnder(folder: string, depth = 0): string[] {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (!entry.isDirectory()) return entry.name.includes('.so') ? path : [];
    const leadsOn = /^(lib|python3|site-packages|nvidia|cu|onnxruntime|capi|runtimes|linux-x64|native)/.test(
      entry.name,
    );
    return leadsOn && depth < maxDepth ? librariesUnder(path, depth + 1) : [];
  });
}

/** The variables under which the scorer's process finds onnxruntime's CUDA build and NVIDIA's libraries. */
export function cudaEnvironment(folder = fetchedCudaFolder()): NodeJS.ProcessEnv {
  const libraries = existsSync(folder) ? librariesUnder(folder) : [];
  const provider = libraries.find((path) => basename(path) === providerLibrary);
  const runtime =
    provider && readdirSync(dirname(provider)).find((name) => name.startsWith('libonnxruntime.so'));
  if (!provider || !runtime) {
    throw new UserError(
      folder === fetchedCudaFolder()
        ? 'its libraries have not been fetched (run "PRM Lens: Fetch CUDA Libraries" or `prm-lens models fetch-cuda`)'
        : `${folder} holds no ${providerLibrary} beside a libonnxruntime.so`,
    );
  }
  const folders = [provider, ...libraries.filter((path) => nvidiaLibrary.test(basename(path)))].map(dirname);
  return {
    LD_LIBRARY_PATH: [...new Set(folders), process.env.LD_LIBRARY_PATH].filter(Boolean).join(delimiter),
    // onnxruntime looks for providers beside itself, so that build must be loaded in place of the packaged one.
    LD_PRELOAD: [runtime, process.env.LD_PRELOAD].filter(Boolean).join(delimiter),
    // Otherwise fp32 products keep only ten bits.
    NVIDIA_TF32_OVERRIDE: '0',
  };
}
