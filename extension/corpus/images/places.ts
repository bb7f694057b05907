import { readdirSync, realpathSync, statSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';

export interface ImageFile {
  /** A real path, or an archive's path and an entry's name. */
  location: string;
  size: number;
  /** Changes when the content does. */
  signature: string;
  read: () => Promise<Buffer>;
}

/** A folder, or a folder inside an archive. */
export interface Place {
  name: string;
  find: (relativePath: string) => ImageFile | undefined;
  /** The folders directly inside. */
  children: () => string[];
}

/** Where a release's images stand, seen from the folder or archive that holds them. The BIS README asks for the last. */
export const imageRoots = ['', 'images', 'VisualPRM400K-v1.1-Raw'];

/** Another machine's path may run through a file or a closed folder, or be no legal path here. */
function unlessUnreachable<Result>(look: () => Result): Result | undefined {
  try {
    return look();
  } catch {
    return undefined;
  }
}

export function fileAt(path: string): ImageFile | undefined {
  return unlessUnreachable(() => {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!stats?.isFile()) return undefined;
    const location = realpathSync.native(path);
    return {
      location,
      size: stats.size,
      signature: `${stats.size}:${stats.mtimeMs}`,
      read: () => readFile(location),
    };
  });
}

function folderPlace(folder: string): Place {
  let children: string[] | undefined;
  const list = (): string[] =>
    readdirSync(folder, { withFileTypes: true })
      .filter((entry) => !entry.isFile())
      .map((entry) => entry.name);
  return {
    name: folder,
    find: (path) => fileAt(join(folder, path)),
    children: () => (children ??= unlessUnreachable(list) ?? []),
  };
}

export function foldersAt(base: string): Place[] {
  return imageRoots
    .map((root) => join(base, root))
    .filter((path) => unlessUnreachable(() => statSync(path, { throwIfNoEntry: false })?.isDirectory()))
    .map(folderPlace);
}
