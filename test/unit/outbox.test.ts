import { expect, test, vi } from 'vitest';
import { retryFailed, send, unsavedEdits } from '../../webview/features/inspector/outbox';

test('a failed edit waits to be tried again, less what a later edit has replaced', async () => {
  const written: unknown[] = [];
  let diskFull = true;
  const save = async (edits: unknown[]) => {
    if (diskFull) throw new Error('The disk is full.');
    written.push(...edits);
  };
  const edit = (id: string, ...edits: object[]) => send({ view: { id }, edits, save } as never);
  await edit('a', { step: 0, label: 1 }, { step: 1, label: 1, note: 'kept' });
  await edit('b', { step: 1, label: 0 });
  expect(unsavedEdits().map(({ cause }) => cause)).toEqual(['The disk is full.', 'The disk is full.']);

  diskFull = false;
  await edit('a', { step: 1, label: -1 });
  retryFailed();
  await vi.waitFor(() => expect(unsavedEdits()).toEqual([]));
  expect(written).toEqual([
    { step: 1, label: -1 },
    { step: 0, label: 1 },
    { step: 1, note: 'kept' },
    { step: 1, label: 0 },
  ]);
});
