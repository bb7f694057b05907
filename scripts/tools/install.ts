import { existsSync } from 'node:fs';
import { mkdir, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import envPaths from 'env-paths';
import { findProgram, run } from './programs';

/** Development tools are large, so every clone shares one folder of them. */
export function toolPath(...parts: string[]): string {
  return join(process.env.PRM_LENS_TOOLS || envPaths('prm-lens-tools', { suffix: '' }).cache, ...parts);
}

export function installedTool(name: string): string | undefined {
  return existsSync(toolPath(name, '.complete')) ? toolPath(name) : undefined;
}

/** Fills a tool's folder unless that was done before. An interrupted install starts again. */
export async function installOnce(name: string, install: (folder: string) => Promise<void>): Promise<string> {
  const folder = toolPath(name);
  if (installedTool(name)) return folder;
  console.error(`Installing ${name} into ${folder}`);
  await rm(folder, { recursive: true, force: true });
  await mkdir(dirname(folder), { recursive: true });
  await install(folder);
  await writeFile(join(folder, '.complete'), '');
  return folder;
}

export function findConda(): string | undefined {
  return findProgram('micromamba', 'mamba', 'conda');
}

export function installFromCondaForge(name: string, packages: string[]): Promise<string> {
  return installOnce(name, async (folder) => {
    const conda = findConda();
    if (!conda) throw new Error(`${name} comes from conda-forge. Install micromamba, mamba or conda.`);
    await run(conda, [
      'create',
      '-qy',
      '-p',
      folder,
      '--override-channels',
      '-c',
      'conda-forge',
      ...packages,
    ]);
  });
}
