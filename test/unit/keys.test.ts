import { expect, test } from 'vitest';
import { keyMapOf } from '../../extension/domain/keys';
import { keyNames } from '../../webview/features/inspector/key-names';

const actionOf = (key: string, code: string, held = {}, keys = keyMapOf({})) => {
  const names = keyNames({
    key,
    code,
    ctrlKey: false,
    metaKey: false,
    altKey: false,
    shiftKey: false,
    ...held,
  });
  return names
    .map((name) => Object.entries(keys).find(([, bound]) => bound.includes(name))?.[0])
    .find(Boolean);
};

test.each([
  ['US 1', '1', 'Digit1', {}, 'positive'],
  ['number pad', '3', 'Numpad3', {}, 'negative'],
  ['US Shift+3', '#', 'Digit3', { shiftKey: true }, 'restNegative'],
  ['French 1, typed with Shift', '1', 'Digit1', { shiftKey: true }, 'positive'],
  ['French 1, without Shift', '&', 'Digit1', {}, 'positive'],
  ['German /', '/', 'Digit7', { shiftKey: true }, 'filter'],
  ['Russian U', 'г', 'KeyU', {}, 'undo'],
  ['Caps Lock U', 'U', 'KeyU', {}, 'undo'],
  ['⌘⇧Z', 'z', 'KeyZ', { metaKey: true, shiftKey: true }, 'redo'],
  ["Ctrl+1, which is VS Code's", '1', 'Digit1', { ctrlKey: true }, undefined],
])('%s', (_, key, code, held, action) => {
  expect(actionOf(key, code, held)).toBe(action);
});

test('a remapped key leaves the action that had it', () => {
  const keys = keyMapOf({ negative: 'N', nextStep: ['Shift + Cmd + Down'] });
  expect([keys.negative, keys.note, keys.nextStep]).toEqual([['n'], [], ['ctrl+shift+arrowdown']]);
  expect(actionOf('3', 'Digit3', {}, keys)).toBeUndefined();
});
