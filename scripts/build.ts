import { chmod, cp, rm } from 'node:fs/promises';
import { existsSync } from 'node:fs';
import { build } from 'esbuild';

const nodeEntries = {
  extension: 'extension/vscode/activate.ts',
  engine: 'extension/engine/main.ts',
  cli: 'extension/cli/main.ts',
  'corpus-worker': 'extension/corpus/worker.ts',
  'export-worker': 'extension/app/select/export-worker.ts',
  'scorer-child': 'extension/scorer/child/main.ts',
};

await rm('dist', { recursive: true, force: true });
await build({
  entryPoints: Object.fromEntries(Object.entries(nodeEntries).filter(([, path]) => existsSync(path))),
  outdir: 'dist',
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20',
  external: ['vscode', 'onnxruntime-node', 'sharp'],
  define: { BUNDLE_FOLDER: 'import.meta.dirname' },
  // Bundled CommonJS libraries still call require.
  banner: {
    js: "import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);",
  },
  logLevel: 'warning',
});
if (existsSync('dist/cli.js')) await chmod('dist/cli.js', 0o755);
if (existsSync('webview/main.tsx')) {
  await build({
    entryPoints: { webview: 'webview/main.tsx' },
    outdir: 'dist/webview',
    bundle: true,
    splitting: true,
    minify: true,
    format: 'esm',
    target: 'es2022',
    loader: { '.woff2': 'file', '.woff': 'empty', '.ttf': 'file' },
    logLevel: 'warning',
  });
}
const target = `${process.platform}-${process.arch}`;
await cp(`node_modules/better-sqlite3/prebuilds/${target}.node`, `dist/native/better-sqlite3-${target}.node`);
