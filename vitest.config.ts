import { availableParallelism } from 'node:os';
import { resolve } from 'node:path';
import { defineConfig } from 'vitest/config';

const tier = (name: string, testTimeout: number, retry = 0) => ({
  extends: true as const,
  test: { name, include: [`test/${name}/**/*.test.{ts,tsx}`], testTimeout, hookTimeout: testTimeout, retry },
});

const engines = tier('engines', 1_800_000);

export default defineConfig({
  // Sources under test start their workers from the built bundles.
  define: { BUNDLE_FOLDER: JSON.stringify(resolve('dist')) },
  test: {
    env: { ORT_DISABLE_TELEMETRY: '1', PRM_LENS_CACHE: resolve('.cache/test') },
    // The default leaves one core idle, which is half of a small CI machine.
    maxWorkers: Math.min(4, availableParallelism()),
    expect: { poll: { timeout: 20_000 } },
    projects: [
      tier('unit', 90_000),
      tier('system', 180_000),
      // A journey also drives VS Code's own dialogs and start-up, which have races that the extension has no part in.
      tier('journeys', 300_000, 1),
      // An engine takes every core.
      { ...engines, test: { ...engines.test, fileParallelism: false } },
    ],
  },
});
