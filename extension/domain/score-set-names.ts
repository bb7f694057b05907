import { UserError } from './errors';

interface Named {
  key: string;
  name: string;
}

/** What `--scores` takes in place of a set. */
const reservedNames = ['mc', 'mc-label', 'file'];
const maxNameLength = 200;
const qualifier = / \[[^[\]]*\]$/;

export function scoreSetNameFault(name: string): string | undefined {
  if (name.trim() === '') return 'A score set needs a name.';
  if (name.length > maxNameLength) return `A score set's name has at most ${maxNameLength} characters.`;
  if (/\p{Cc}/u.test(name))
    return "A score set's name cannot hold a line break, a tab or a control character.";
  if (reservedNames.includes(name.trim()))
    return `"${name.trim()}" stands for a data set's own scores. Choose another name.`;
  return undefined;
}

/**
 * Sets that share a name each get the folder that they came from, or the start of their key, in brackets. None keeps
 * the bare name, so that a script which gives it is stopped, and does not get the older set.
 */
export function distinctNames(sets: (Named & { origin?: string })[]): string[] {
  const folderOf = ({ origin }: { origin?: string }): string | undefined =>
    origin?.split(/[\\/]/).at(-2)?.replace(/[[\]]/g, '');
  return sets.map((set) => {
    const others = sets.filter(({ key, name }) => name === set.name && key !== set.key);
    if (others.length === 0) return set.name;
    const tells = (mark: (each: typeof set) => string | undefined): string | undefined =>
      others.some((other) => mark(other) === mark(set)) ? undefined : mark(set);
    return `${set.name} [${tells(folderOf) || tells(({ key }) => key.slice(0, 6)) || set.key}]`;
  });
}

export function quotedNames(sets: Named[]): string {
  return sets.map(({ name }) => `"${name}"`).join(', ');
}

/** The set with this key or name, if any. A name that several share is an error. */
export function setNamed<Item extends Named>(sets: Item[], nameOrKey: string): Item | undefined {
  const exact = sets.find(({ key }) => key === nameOrKey) ?? sets.find(({ name }) => name === nameOrKey);
  const namesakes = sets.filter(({ name }) => name.replace(qualifier, '') === nameOrKey);
  if (exact || namesakes.length < 2) return exact;
  const choices = namesakes.map(({ key, name }) => `"${name}" (key ${key})`).join(', ');
  throw new UserError(`Several score sets are named "${nameOrKey}". Give one of these in full: ${choices}.`);
}
