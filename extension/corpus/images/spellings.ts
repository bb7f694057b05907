import { win32 } from 'node:path';
import type { Place } from './places';

const releasePrefix = /^VisualPRM400K[^/]*\//;
const nlvr2Path = /^images\/(train|dev|test\d?)-\d+-\d+-img[01]\.png$/;

/** True on any system for both `/data/a.png` and `C:/data/a.png`. */
export function isAbsolute(path: string): boolean {
  return win32.isAbsolute(path);
}

function plain(name: string): string {
  return name.toLowerCase().replace(/[^a-z0-9]/g, '');
}

/** The conversation release leaves out the family's folder, with which its files' names begin. */
function familiesOf(sourceName: string, place: Place): string[] {
  const source = plain(sourceName);
  const fitting = place.children().filter((name) => plain(name).length > 2 && source.startsWith(plain(name)));
  // CLEVR_math's rows must not take CLEVR's images.
  const longest = Math.max(...fitting.map((name) => plain(name).length));
  return fitting.filter((name) => plain(name).length === longest);
}

/** Where the releases put an image that a row names so. These need no guessing. */
export function knownSpellings(path: string, sourceName: string, place: Place): string[] {
  if (isAbsolute(path)) return [];
  if (releasePrefix.test(path)) return [path, path.replace(releasePrefix, '')];
  const folders = nlvr2Path.test(path) ? ['nlvr2'] : familiesOf(sourceName, place);
  return [path, ...folders.map((folder) => `${folder}/${path}`)];
}

/** The path's ends, longest first, down to the bare file name. */
export function tailsOf(path: string): string[] {
  const parts = path
    .split('/')
    .filter((part) => part !== '')
    .slice(-32);
  const tails = parts
    .map((_, from) => parts.slice(from).join('/'))
    .filter((tail) => !/(^|\/)\.\.\//.test(tail));
  return tails.filter((tail) => tail !== path);
}

/** The release's families number their images alike, so the part of its path that a tail leaves out must be the place. */
export function mayHoldTail(place: Place, path: string, tail: string): boolean {
  if (!releasePrefix.test(path)) return true;
  return `${place.name.replaceAll('\\', '/')}/${tail}`.endsWith(`/${path.replace(releasePrefix, '')}`);
}

/** The last folders and file name that two paths have in common. */
export function sharedTail(path: string, other: string): string {
  return [path, ...tailsOf(path)].find((tail) => `/${other}`.endsWith(`/${tail}`)) ?? '';
}
