import { resolve } from 'node:path';
import { createVSIX } from '@vscode/vsce';
import { readManifest, stageExtension } from './stage';
import type { Target } from './targets';

export async function vsixPath(target: Target): Promise<string> {
  const { name, version } = await readManifest();
  return resolve(`${name}-${target}-${version}.vsix`);
}

/** Packs what is in dist/ for one target, into the root of the project. */
export async function writeVsix(target: Target): Promise<string> {
  const folder = resolve('.cache/stage', target);
  const packagePath = await vsixPath(target);
  await stageExtension(target, folder);
  await createVSIX({
    cwd: folder,
    packagePath,
    target,
    dependencies: false,
    allowMissingRepository: true,
    rewriteRelativeLinks: false,
    skipLicense: true,
  });
  return packagePath;
}
