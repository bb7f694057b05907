import { chmod, mkdir, readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { build, type BuildOptions } from 'esbuild';
import { writeManifest } from '../manifest';
import { writeNotices } from './notices';
import { externalLibraries, placeRuntime } from './runtime';
import { buildPortableSqlite, hostNeedsPortableSqlite, placeSqlite } from './sqlite';
import { hostTarget } from './targets';

/** Each group is split into chunks of its own. Sharing them all made a thread load dozens of files to start. */
const nodeEntries: Record<string, Record<string, string>> = {
  extension: { extension: 'extension/vscode/activate.ts' },
  engine: { engine: 'extension/engine/main.ts' },
  cli: { cli: 'extension/cli/main.ts' },
  corpus: { 'corpus-worker': 'extension/corpus/worker.ts' },
  thumbnails: { 'thumbnail-worker': 'extension/app/evalset/images/worker.ts' },
  pictures: { 'picture-worker': 'extension/scorer/server/pictures/worker.ts' },
  scorer: {
    'scorer-child': 'extension/scorer/child/main.ts',
    'scorer-worker': 'extension/scorer/child/worker.ts',
  },
};

const common = {
  bundle: true,
  splitting: true,
  format: 'esm',
  metafile: true,
  logLevel: 'warning',
} satisfies BuildOptions;

export const nodeBundles: BuildOptions = {
  ...common,
  outdir: 'dist',
  platform: 'node',
  target: 'node20',
  // Names stay, so that a stack trace can be read.
  minifyWhitespace: true,
  minifySyntax: true,
  lineLimit: 200,
  external: ['vscode', ...externalLibraries],
  define: { BUNDLE_FOLDER: 'import.meta.dirname' },
  // Bundled CommonJS libraries still call require.
  banner: {
    js: "import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);",
  },
};

const webviewBundle: BuildOptions = {
  ...common,
  entryPoints: { webview: 'webview/main.tsx' },
  outdir: 'dist/webview',
  minify: true,
  target: 'es2022',
  loader: { '.woff2': 'file', '.woff': 'empty', '.ttf': 'file' },
};

/** Writes dist/: the extension, the command line, the webview and this platform's binaries. */
export async function buildAll(): Promise<void> {
  await writeManifest();
  await mkdir('dist', { recursive: true });
  for (const name of await readdir('dist')) {
    if (name !== 'node_modules') await rm(join('dist', name), { recursive: true });
  }
  const target = hostTarget();
  if (hostNeedsPortableSqlite()) await buildPortableSqlite(target);
  const builds = Object.entries(nodeEntries).map(([group, entryPoints]) =>
    build({ ...nodeBundles, entryPoints, chunkNames: `${group}-[hash]` }),
  );
  const [results] = await Promise.all([
    Promise.all([...builds, build(webviewBundle)]),
    placeRuntime(target, 'dist'),
    placeSqlite(target, 'dist'),
  ]);
  await writeNotices(results.flatMap(({ metafile }) => Object.keys(metafile?.inputs ?? {})));
  await chmod('dist/cli.js', 0o755);
}
