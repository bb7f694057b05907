import { dirname, join, posix } from 'node:path';
import { messageOf } from '../../domain/errors';
import { fileState } from '../file-state';
import type { SourceFile } from '../source-file';
import { openArchive } from './archive';
import { fileAt, foldersAt, type Place } from './places';

/** Places of equal standing: different files in two of them are an ambiguous match. */
export interface PlaceGroup {
  places: Place[];
  /** Whether the user pointed here. */
  chosen: boolean;
  /** Says which archive could not be read, and why. */
  failure?: string;
}

interface Base {
  checked: number;
  folders: Place[];
  archive?: { path: string; signature: string; opened?: ReturnType<typeof openArchive> };
}

/** Images may be unpacked or downloaded while a data set is open. */
const freshMilliseconds = 2000;

/** The folders and archives in which a data set's images are looked for. */
export class ImageBases {
  private readonly bases = new Map<string, Base>();

  constructor(private readonly chosen: readonly string[]) {}

  /**
   * Nearest first: what the user chose, what came inside the file, the file's folder, then the one above. Each folder
   * comes before its `images.zip`, so that an archive beside its unpacked copy is seldom even listed.
   */
  async *groupsFor({ path, member, ownImages }: SourceFile): AsyncGenerator<PlaceGroup> {
    const folder = dirname(path);
    for (const name of new Set([
      ...this.chosen,
      ...(ownImages ? [ownImages] : []),
      folder,
      dirname(folder),
    ])) {
      const chosen = this.chosen.includes(name);
      const { folders, archive } = this.baseAt(name);
      if (folders.length > 0) yield { places: folders, chosen };
      if (!archive) continue;
      const inside = name === path && member ? posix.dirname(member) : '.';
      yield* await (archive.opened ??= openArchive(archive.path, archive.signature)).then(
        (placesAt) =>
          [...new Set([inside, posix.dirname(inside)])].map((each) => ({ places: placesAt(each), chosen })),
        (error: unknown) => [
          { places: [], chosen, failure: `${archive.path} (unreadable: ${messageOf(error)})` },
        ],
      );
    }
  }

  private baseAt(name: string): Base {
    const known = this.bases.get(name);
    if (known && Date.now() - known.checked < freshMilliseconds) return known;
    const path = [name, join(name, 'images.zip')].find(fileAt);
    const signature = (path && fileState(path)?.signature) ?? '';
    const same = known?.archive?.signature === signature;
    const base = {
      checked: Date.now(),
      // A folder that was known keeps its listing, which may be long.
      folders: foldersAt(name).map((place) => known?.folders.find((old) => old.name === place.name) ?? place),
      archive: same ? known.archive : path ? { path, signature } : undefined,
    };
    this.bases.set(name, base);
    return base;
  }
}
