import { rm } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { readManifest, stageExtension } from '../packaging/stage';
import { hostTarget } from '../packaging/targets';
import { installExtension } from './code-server';

/** The extensions folder of every editor that a test or a benchmark starts. */
export const testExtensions = resolve('.cache/extensions');

export async function installVsix(vsix: string): Promise<void> {
  await rm(testExtensions, { recursive: true, force: true });
  await installExtension(vsix, { profile: resolve('.cache/install-profile'), extensions: testExtensions });
}

/** Lays out the files that the .vsix would hold, without the seconds that zipping and unzipping take. */
export async function copyBuild(extensions = testExtensions): Promise<void> {
  const { publisher, name, version } = await readManifest();
  await stageExtension(hostTarget(), join(extensions, `${publisher}.${name}-${version}`));
  // VS Code scans the folder again when its list is missing.
  await rm(join(extensions, 'extensions.json'), { force: true });
}
