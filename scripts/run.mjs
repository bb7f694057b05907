// Every npm script starts here. This file needs nothing but Node 20: it installs the dependencies, finds
// Node 22 where a task needs it, and hands over to scripts/<task>.ts.
import { spawn, spawnSync } from 'node:child_process';
import { existsSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { delimiter, dirname, join, resolve } from 'node:path';

const nodeRelease = '22.22.3';
const windows = process.platform === 'win32';
const [task, ...taskArguments] = process.argv.slice(2);
process.chdir(resolve(import.meta.dirname, '..'));

const readJson = (path) => JSON.parse(readFileSync(path, 'utf8'));
const succeeds = (command, args, stdio = 'inherit') => spawnSync(command, args, { stdio }).status === 0;

function npm(...args) {
  const cli = process.env.npm_execpath;
  const { status } = cli
    ? spawnSync(process.execPath, [cli, ...args], { stdio: 'inherit' })
    : spawnSync('npm', args, { stdio: 'inherit', shell: windows });
  if (status !== 0) process.exit(status ?? 1);
}

function dependenciesAreCurrent() {
  return Object.entries(readJson('package-lock.json').packages).every(
    ([folder, { version, optional }]) =>
      !folder ||
      optional ||
      (existsSync(`${folder}/package.json`) && readJson(`${folder}/package.json`).version === version),
  );
}

/** better-sqlite3, vsce and vitest need Node 22. An older Node gets a private copy in .cache. */
function modernNode() {
  const [major, minor] = process.versions.node.split('.').map(Number);
  if (major > 22 || (major === 22 && minor >= 14)) return process.execPath;
  const folder = resolve('.cache', `node-${nodeRelease}`);
  const node = join(folder, 'bin', windows ? 'node.exe' : 'node');
  if (succeeds(node, ['--version'], 'ignore')) return node;

  console.error(`Installing Node ${nodeRelease} into ${folder}`);
  const clear = () => rmSync(folder, { recursive: true, force: true });
  clear();
  const conda = ['create', '-qy', '-p', folder, '--override-channels', '-c', 'conda-forge'];
  if (!windows && succeeds('micromamba', [...conda, `nodejs=${nodeRelease}`])) return node;

  clear();
  const system = windows ? 'win' : process.platform;
  const name = `node-${system === 'darwin' && process.arch === 'arm64' ? 'bin-' : ''}${system}-${process.arch}`;
  const download = `${folder}-download`;
  npm(
    'install',
    '--prefix',
    download,
    '--no-save',
    '--ignore-scripts',
    '--no-audit',
    `${name}@${nodeRelease}`,
  );
  renameSync(join(download, 'node_modules', name), folder);
  rmSync(download, { recursive: true });
  return node;
}

if (!task || !existsSync(`scripts/${task}.ts`)) {
  console.error('Usage: node scripts/run.mjs start|test|build|package|bench|journey [ARGUMENT…]');
  process.exit(2);
}
if (!dependenciesAreCurrent()) npm('ci', '--include=dev', '--no-audit', '--no-fund', '--loglevel=error');

// The build also runs when someone installs from a git URL, so it makes do with the Node at hand.
const node = task === 'build' ? process.execPath : modernNode();
process.env.PATH = [dirname(node), process.env.PATH].join(delimiter);
process.env.ORT_DISABLE_TELEMETRY = '1';
const child = spawn(node, ['--import', 'tsx', `scripts/${task}.ts`, ...taskArguments], { stdio: 'inherit' });
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => child.kill(signal));
child.on('exit', (code) => process.exit(code ?? 1));
