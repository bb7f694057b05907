type Press = Pick<KeyboardEvent, 'key' | 'code' | 'ctrlKey' | 'metaKey' | 'altKey' | 'shiftKey'>;

/** The names that a press may go by in the key map, best first. */
export function keyNames({ key, code, ctrlKey, metaKey, altKey, shiftKey }: Press): string[] {
  const named = (name: string, shift: boolean): string =>
    [(ctrlKey || metaKey) && 'ctrl', altKey && 'alt', shift && 'shift', name].filter(Boolean).join('+');
  // Shift is part of typing "?", and of typing "1" on a French keyboard, where it must not mean "the rest".
  const shiftCounts = key.length > 1 || key.toLowerCase() !== key.toUpperCase();
  const byCharacter = named(key === ' ' ? 'space' : key.toLowerCase(), shiftKey && shiftCounts);
  // The key's place serves for Shift+1, and for layouts that have no Latin letters.
  const place =
    /^Digit(\d)$/.exec(code)?.[1] ?? (key > '\x7f' ? /^Key(\w)$/.exec(code)?.[1].toLowerCase() : undefined);
  return place && !/^\d$/.test(key) ? [byCharacter, named(place, shiftKey)] : [byCharacter];
}

const symbols: Record<string, string> = { arrowup: '↑', arrowdown: '↓', arrowleft: '←', arrowright: '→' };

export function keyTitle(name: string): string {
  return name.replace(/[a-z]+/g, (word) => symbols[word] ?? word[0].toUpperCase() + word.slice(1));
}
