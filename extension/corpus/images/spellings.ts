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

/** Where the releases put an image that a row names so. These need no guessing. */
export function knownSpellings(path: string, sourceName: string, place: Place): string[] {
  if (isAbsolute(path)) return [];
  // The conversation release leaves out the family's folder, with which its files' names begin.
  const families = place
    .children()
    .filter((name) => plain(name).length > 2 && plain(sourceName).startsWith(plain(name)));
  const folders = nlvr2Path.test(path) ? ['nlvr2'] : families;
  return [
    ...new Set([path, path.replace(releasePrefix, ''), ...folders.map((folder) => `${folder}/${path}`)]),
  ];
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
