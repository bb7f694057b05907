import { existsSync } from 'node:fs';
import { cp, mkdir, mkdtemp, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { installOnce } from '../tools/install';
import { npm, run } from '../tools/programs';
import { scoresLocally, type Target } from './targets';

/** Libraries that find their binaries by path, so they cannot be bundled. */
export const externalLibraries = ['onnxruntime-node', 'sharp'];

interface Lockfile {
  packages: Record<string, { version: string; dependencies?: Record<string, string> } | undefined>;
}

/** npm installs only this machine's build of a library. Another's is fetched at the locked version. */
async function platformPackage(name: string, lockfile: Lockfile): Promise<string> {
  if (existsSync(`node_modules/${name}`)) return `node_modules/${name}`;
  const spec = `${name}@${lockfile.packages[`node_modules/${name}`]?.version}`;
  return installOnce(spec.replace('/', '-'), async (folder) => {
    const download = await mkdtemp(join(tmpdir(), 'prm-lens-'));
    await npm(['pack', spec, '--loglevel=error'], { cwd: download });
    await mkdir(folder);
    await run('tar', ['-xzf', ...(await readdir(download)), '-C', folder, '--strip-components=1'], {
      cwd: download,
    });
    await rm(download, { recursive: true });
  });
}

/** Where each package comes from, and which of its parts are needed at run time. */
async function runtimePackages(target: Target, lockfile: Lockfile): Promise<Map<string, [string, RegExp]>> {
  const packages = new Map<string, [string, RegExp]>();
  const everything = /^(?!\.complete$)/;
  packages.set('sharp', ['node_modules/sharp', /^(dist|package\.json|LICENSE)/]);
  for (const name of Object.keys(lockfile.packages['node_modules/sharp']?.dependencies ?? {})) {
    const nested = `node_modules/sharp/node_modules/${name}`;
    packages.set(name, [existsSync(nested) ? nested : `node_modules/${name}`, everything]);
  }
  // On Windows libvips is inside sharp's own binary package.
  for (const name of [`@img/sharp-${target}`, `@img/sharp-libvips-${target}`]) {
    if (lockfile.packages[`node_modules/${name}`]) {
      packages.set(name, [await platformPackage(name, lockfile), everything]);
    }
  }
  if (scoresLocally(target)) {
    const ownBinaries = new RegExp(`^(dist/|package\\.json|bin/napi-v6/${target.replace('-', '/')}/)`);
    packages.set('onnxruntime-node', ['node_modules/onnxruntime-node', ownBinaries]);
    packages.set('onnxruntime-common', ['node_modules/onnxruntime-common', /^(dist\/|package\.json)/]);
  }
  return packages;
}

/** Types, source maps, and the second copy that the macOS library has under its full version. */
const neverLoaded = /\.d\.[cm]?ts$|\.map$|libonnxruntime\.\d+\.\d+\.\d+\.dylib$/;

async function filesUnder(folder: string): Promise<string[]> {
  const entries = await readdir(folder, { recursive: true, withFileTypes: true });
  return entries
    .filter((entry) => entry.isFile())
    .map((entry) =>
      join(entry.parentPath, entry.name)
        .slice(join(folder).length + 1)
        .replaceAll('\\', '/'),
    );
}

/**
 * Puts a target's copies of the external libraries in `dist`/node_modules, where the bundles resolve them.
 * Carrying them spares an install onnxruntime's install script, which downloads CUDA from outside npm.
 */
export async function placeRuntime(target: Target, dist: string): Promise<void> {
  const lockfile = JSON.parse(await readFile('package-lock.json', 'utf8')) as Lockfile;
  const modules = join(dist, 'node_modules');
  const stampFile = join(modules, '.versions');
  const stamp = [
    target,
    ...externalLibraries.map((name) => lockfile.packages[`node_modules/${name}`]?.version),
  ];
  if (existsSync(stampFile) && (await readFile(stampFile, 'utf8')) === stamp.join(' ')) return;

  await rm(modules, { recursive: true, force: true });
  for (const [name, [source, wanted]] of await runtimePackages(target, lockfile)) {
    for (const file of await filesUnder(source)) {
      if (wanted.test(file) && !neverLoaded.test(file))
        await cp(join(source, file), join(modules, name, file));
    }
  }
  await writeFile(stampFile, stamp.join(' '));
}
