import { existsSync } from 'node:fs';
import { cp, mkdir, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { placeRuntime } from './runtime';
import { placeSqlite } from './sqlite';
import { scoresLocally, type Target } from './targets';

export interface Manifest {
  name: string;
  publisher: string;
  version: string;
  description: string;
}

export async function readManifest(): Promise<Manifest> {
  return JSON.parse(await readFile('package.json', 'utf8')) as Manifest;
}

/** Lays out the built extension in `folder`, with the binaries of `target`. */
export async function stageExtension(target: Target, folder: string): Promise<void> {
  const dist = join(folder, 'dist');
  await mkdir(dist, { recursive: true });
  for (const name of await readdir(dist)) {
    if (name !== 'node_modules') await rm(join(dist, name), { recursive: true });
  }
  await rm(join(folder, 'media'), { recursive: true, force: true });

  const bundles = (await readdir('dist')).filter((name) => name !== 'node_modules' && name !== 'native');
  const paths = [
    '.vscodeignore',
    '.npmignore',
    'README.md',
    'LICENSE',
    'media',
    ...bundles.map((name) => `dist/${name}`),
  ];
  for (const path of paths.filter((path) => existsSync(path)))
    await cp(path, join(folder, path), { recursive: true });
  await Promise.all([placeRuntime(target, dist), placeSqlite(target, dist)]);

  const manifest = { ...(await readManifest()), scripts: undefined, devDependencies: undefined };
  if (!scoresLocally(target))
    manifest.description += ' This build, for Intel Macs, cannot run models locally.';
  await writeFile(join(folder, 'package.json'), JSON.stringify(manifest, null, 2));
}
