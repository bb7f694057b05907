import { existsSync } from 'node:fs';
import { copyFile, mkdir, realpath, symlink } from 'node:fs/promises';
import { dirname, relative } from 'node:path';

/** The link is relative, so that a cache can be moved. Windows lets few users make links, and gets a copy. */
export async function linkOrCopy(source: string, link: string): Promise<void> {
  await mkdir(dirname(link), { recursive: true });
  const target = relative(await realpath(dirname(link)), await realpath(source));
  await symlink(target, link).catch(() => (existsSync(link) ? undefined : copyFile(source, link)));
}
