import { existsSync } from 'node:fs';
import { chmod, mkdir, readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { build, type BuildOptions } from 'esbuild';
import { writeManifest } from '../manifest';
import { writeNotices } from './notices';
import { externalLibraries, placeRuntime } from './runtime';
import { buildPortableSqlite, hostNeedsPortableSqlite, placeSqlite } from './sqlite';
import { hostTarget } from './targets';

const nodeEntries = {
  extension: 'extension/vscode/activate.ts',
  engine: 'extension/engine/main.ts',
  cli: 'extension/cli/main.ts',
  'corpus-worker': 'extension/corpus/worker.ts',
  'scorer-child': 'extension/scorer/child/main.ts',
  'scorer-worker': 'extension/scorer/child/worker.ts',
};

const common = {
  bundle: true,
  splitting: true,
  format: 'esm',
  metafile: true,
  logLevel: 'warning',
} satisfies BuildOptions;

const nodeBundles: BuildOptions = {
  ...common,
  entryPoints: Object.fromEntries(Object.entries(nodeEntries).filter(([, path]) => existsSync(path))),
  outdir: 'dist',
  platform: 'node',
  target: 'node20',
  external: ['vscode', ...externalLibraries],
  define: { BUNDLE_FOLDER: 'import.meta.dirname' },
  // Bundled CommonJS libraries still call require.
  banner: {
    js: "import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);",
  },
};

const webviewBundle: BuildOptions = {
  ...common,
  entryPoints: existsSync('webview/main.tsx') ? { webview: 'webview/main.tsx' } : {},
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
  if (hostNeedsPortableSqlite()) await buildPortableSqlite();
  const [node, webview] = await Promise.all([
    build(nodeBundles),
    build(webviewBundle),
    placeRuntime(target, 'dist'),
    placeSqlite(target, 'dist'),
  ]);
  await writeNotices(Object.keys({ ...node.metafile?.inputs, ...webview.metafile?.inputs }));
  await chmod('dist/cli.js', 0o755);
}
