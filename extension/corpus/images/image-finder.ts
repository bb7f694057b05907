import { posix } from 'node:path';
import type { Rollout } from '../../domain/rollout';
import { portablePath } from '../identity';
import type { SourceFile } from '../source-file';
import { ImageBases, type PlaceGroup } from './bases';
import { fileAt, type ImageFile } from './places';
import { isAbsolute, knownSpellings, mayHoldTail, sharedTail, tailsOf } from './spellings';

export interface MissingImage {
  /** A sentence. */
  cause: string;
  tried: string[];
}

export type ImageLookup = { file: ImageFile } | MissingImage;

function distinct(files: (ImageFile | undefined)[]): ImageFile[] {
  return [...new Map(files.filter((file) => !!file).map((file) => [file.location, file])).values()];
}

/** A path that starts with two slashes would make Windows sign in to the host that it names. */
function matchAbsolute(path: string): ImageFile | undefined {
  return isAbsolute(path) && !path.startsWith('//') ? fileAt(path) : undefined;
}

function matchWhole(path: string, sourceName: string, { places }: PlaceGroup): ImageFile[] {
  const exact = isAbsolute(path) ? undefined : places.at(0)?.find(path);
  if (exact) return [exact];
  return distinct(places.flatMap((place) => knownSpellings(path, sourceName, place).map(place.find)));
}

function matchTail(path: string, groups: PlaceGroup[]): { files: ImageFile[]; tail: string } | undefined {
  for (const tail of tailsOf(path)) {
    for (const { places, chosen } of groups) {
      // A bare name is weak evidence: it counts for another machine's path, or where the user pointed.
      if (!tail.includes('/') && !chosen && !isAbsolute(path)) continue;
      const files = distinct(
        places.filter((place) => mayHoldTail(place, path, tail)).map((place) => place.find(tail)),
      );
      if (files.length > 0) return { files, tail };
    }
  }
  return undefined;
}

function onlyOne(files: ImageFile[]): ImageLookup {
  if (files.length === 1) return { file: files[0] };
  return { cause: 'Several files match it, so none is shown.', tried: files.map((file) => file.location) };
}

/** Finds the files behind a data set's image paths. An ambiguous match is no match. */
export class ImageFinder {
  private readonly bases: ImageBases;
  private pathsByName?: Map<string, Set<string>>;

  constructor(
    chosenFolders: readonly string[],
    /** Every image path in the data set, one on each line. It is asked for only when a tail matches. */
    private readonly allPaths: () => Promise<string>,
  ) {
    this.bases = new ImageBases(chosenFolders);
  }

  async find(
    rollout: Pick<Rollout, 'images' | 'alternativeImages'>,
    index: number,
    source: SourceFile,
  ): Promise<ImageLookup> {
    const paths = [rollout.images[index], rollout.alternativeImages?.[index]]
      .filter((path) => path !== undefined)
      .map(portablePath);
    const asWritten = matchAbsolute(paths[0]);
    if (asWritten) return { file: asWritten };

    const groups: PlaceGroup[] = [];
    for await (const group of this.bases.groupsFor(source)) {
      groups.push(group);
      for (const path of paths) {
        const files = matchWhole(path, source.name, group);
        if (files.length > 0) return onlyOne(files);
      }
    }
    const alternative = paths.length > 1 ? matchAbsolute(paths[1]) : undefined;
    if (alternative) return { file: alternative };

    const byTail = await this.findByTail(paths, source.name, groups);
    if (byTail) return byTail;
    const cause = /^https?:/i.test(paths[0])
      ? 'It is a web address, and nothing is downloaded.'
      : 'It was not found, by its whole path or by its end.';
    return {
      cause,
      tried: groups.flatMap(({ places, failure }) => failure ?? places.map((place) => place.name)),
    };
  }

  /** A file found by the end of a path is shown only if no other path of the data set leads to it. */
  private async findByTail(
    paths: string[],
    sourceName: string,
    groups: PlaceGroup[],
  ): Promise<ImageLookup | undefined> {
    for (const path of paths) {
      const found = matchTail(path, groups);
      // Only first spellings are indexed, so a second one is checked for rivals by the end that it shares with its first.
      const tail = found && sharedTail(found.tail, paths[0]);
      if (!found || !tail) continue;
      if (found.files.length > 1) return onlyOne(found.files);
      const [file] = found.files;
      const rival = (await this.namesakes(paths[0])).find((other) => {
        if (!`/${other}`.endsWith(`/${tail}`)) return false;
        const own =
          matchAbsolute(other) ?? groups.flatMap((group) => matchWhole(other, sourceName, group)).at(0);
        const theirs = own ?? matchTail(other, groups)?.files[0];
        return theirs ? theirs.location === file.location : path !== paths[0];
      });
      if (!rival) return { file };
      return {
        cause: `The file that matches its end also matches ${rival}, so it is not shown.`,
        tried: [file.location],
      };
    }
    return undefined;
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
}
