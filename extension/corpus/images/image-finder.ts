import { dirname, posix } from 'node:path';
import { messageOf } from '../../domain/errors';
import type { Rollout } from '../../domain/rollout';
import { portablePath } from '../identity';
import type { SourceFile } from '../source-files';
import { archiveAt, fileAt, foldersAt, type ImageFile, type Place } from './places';
import { isAbsolute, knownSpellings, tailsOf } from './spellings';

export interface MissingImage {
  /** A sentence. */
  cause: string;
  tried: string[];
}

export type ImageLookup = { file: ImageFile } | MissingImage;

interface Search {
  /** Earlier groups win: the folders that the user chose, the file's own folder, then the one above. */
  groups: { places: Place[]; chosen: boolean }[];
  sourceName: string;
}

/** `tail` is set where only the end of the path was found. */
type Match = { files: ImageFile[]; tail?: string };

function distinct(files: (ImageFile | undefined)[]): ImageFile[] {
  return [...new Map(files.filter((file) => !!file).map((file) => [file.location, file])).values()];
}

function matchKnown(path: string, { groups, sourceName }: Search): Match | undefined {
  const asWritten = isAbsolute(path) && !path.startsWith('//') ? fileAt(path) : undefined;
  if (asWritten) return { files: [asWritten] };
  for (const { places } of groups) {
    const exact = isAbsolute(path) ? undefined : places.at(0)?.find(path);
    if (exact) return { files: [exact] };
    const files = distinct(
      places.flatMap((place) => knownSpellings(path, sourceName, place).map(place.find)),
    );
    if (files.length > 0) return { files };
  }
  return undefined;
}

function matchTail(path: string, { groups }: Search): Match | undefined {
  for (const tail of tailsOf(path)) {
    for (const { places, chosen } of groups) {
      // A bare name is weak evidence: it counts for another machine's path, or where the user pointed.
      if (!tail.includes('/') && !chosen && !isAbsolute(path)) continue;
      const files = distinct(places.map((place) => place.find(tail)));
      if (files.length > 0) return { files, tail };
    }
  }
  return undefined;
}

function match(paths: string[], search: Search): Match | undefined {
  for (const matcher of [matchKnown, matchTail]) {
    for (const path of paths) {
      const found = matcher(path, search);
      if (found) return found;
    }
  }
  return undefined;
}

/** Finds the files behind a data set's image paths. An ambiguous match is no match. */
export class ImageFinder {
  private readonly bases = new Map<string, { folders: Place[]; archive: ReturnType<typeof archiveAt> }>();
  private pathsByName?: Map<string, Set<string>>;

  constructor(
    private readonly chosenFolders: readonly string[],
    /** Every image path in the data set, one on each line. It is asked for only when a tail matches. */
    private readonly allPaths: () => Promise<string>,
  ) {}

  async find(
    rollout: Pick<Rollout, 'images' | 'alternativeImages'>,
    index: number,
    source: SourceFile,
  ): Promise<ImageLookup> {
    const paths = [rollout.images[index], rollout.alternativeImages?.[index]]
      .filter((path) => path !== undefined)
      .map(portablePath);
    const folder = dirname(source.path);
    const own = source.ownImages ? [source.ownImages] : [];
    const bases = [...new Set([...this.chosenFolders, ...own, folder, dirname(folder)])];
    const tried: string[] = [];
    // Folders come first, so that an archive beside its unpacked copy is never even listed.
    for (const kind of ['folders', 'archive'] as const) {
      const groups: Search['groups'] = [];
      for (const base of bases) {
        const { folders, archive } = this.at(base);
        const places =
          kind === 'folders'
            ? folders
            : await archive
                ?.open()
                .catch(
                  (error: unknown) => void tried.push(`${archive.path} (unreadable: ${messageOf(error)})`),
                );
        if (places) groups.push({ places, chosen: this.chosenFolders.includes(base) });
      }
      const search = { groups, sourceName: source.name };
      const found = match(paths, search);
      if (found) return this.judge(found, paths[0], search);
      tried.push(...groups.flatMap(({ places }) => places.map((place) => place.name)));
    }
    return { cause: 'It was not found, by its whole path or by its end.', tried };
  }

  private async judge({ files, tail }: Match, path: string, search: Search): Promise<ImageLookup> {
    const tried = files.map((file) => file.location);
    if (files.length > 1) return { cause: 'Several files match it, so none is shown.', tried };
    const rival =
      tail &&
      (await this.namesakes(path)).find(
        (other) => `/${other}`.endsWith(`/${tail}`) && match([other], search)?.files[0].location === tried[0],
      );
    if (!rival) return { file: files[0] };
    return { cause: `The file that matches its end also matches ${rival}, so it is not shown.`, tried };
  }

  /** The data set's other paths with the same file name. */
  private async namesakes(path: string): Promise<string[]> {
    const lines = await this.allPaths();
    if (!this.pathsByName) {
      this.pathsByName = new Map();
      for (const other of lines.split('\n')) {
        const name = posix.basename(other);
        this.pathsByName.set(name, (this.pathsByName.get(name) ?? new Set<string>()).add(other));
      }
    }
    return [...(this.pathsByName.get(posix.basename(path)) ?? [])].filter((other) => other !== path);
  }

  private at(base: string): { folders: Place[]; archive: ReturnType<typeof archiveAt> } {
    const found = this.bases.get(base) ?? {
      folders: /\.zip$/i.test(base) ? [] : foldersAt(base),
      archive: archiveAt(base),
    };
    this.bases.set(base, found);
    return found;
  }
}
