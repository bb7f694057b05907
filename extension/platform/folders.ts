import { join, resolve } from 'node:path';
import envPaths from 'env-paths';

/** Set by the build to the folder that holds the bundles. */
declare const BUNDLE_FOLDER: string;

/** A file beside the bundles, such as a worker's entry. `bundlePath('..', 'media')` reaches the package. */
export function bundlePath(...parts: string[]): string {
  return join(BUNDLE_FOLDER, ...parts);
}

/** Everything here is disposable. */
export function cachePath(...parts: string[]): string {
  return resolve(process.env.PRM_LENS_CACHE || envPaths('prm-lens', { suffix: '' }).cache, ...parts);
}

export function samplePath(): string {
  return bundlePath('..', 'media', 'sample');
}
