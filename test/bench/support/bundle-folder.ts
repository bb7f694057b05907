import { resolve } from 'node:path';

// Sources that a benchmark imports start their workers from the built bundles.
Object.assign(globalThis, { BUNDLE_FOLDER: resolve('dist') });
