import { useSyncExternalStore } from 'react';
import { messageOf } from '../../../extension/domain/errors';
import { editsLeftBy, type MarkEdit } from '../../../extension/domain/marks';
import type { RolloutView } from '../../../extension/protocol/views';
import { HeldStore } from './held-store';

export interface Unsaved {
  view: RolloutView;
  edits: MarkEdit[];
  save: (edits: MarkEdit[]) => Promise<void>;
  /** Set once the write has failed. */
  cause?: string;
}

/** Edits on their way to the disk, and those that failed. They belong to the page, and so outlive a change of tab. */
const outbox = new HeldStore<Unsaved[]>([]);
export const unsavedEdits = outbox.read;

/** Takes a saved entry out. Trying an earlier, failed one again must not undo it. */
function without(saved: Unsaved, entries: Unsaved[]): Unsaved[] {
  const place = entries.indexOf(saved);
  return entries
    .map((entry, at) =>
      at < place && entry.cause && entry.view.id === saved.view.id
        ? { ...entry, edits: editsLeftBy(entry.edits, saved.edits) }
        : entry,
    )
    .filter((entry) => entry !== saved && entry.edits.length > 0);
}

export async function send(entry: Unsaved): Promise<void> {
  outbox.hold();
  outbox.write([...unsavedEdits(), entry]);
  try {
    await entry.save(entry.edits);
    outbox.write(without(entry, unsavedEdits()));
  } catch (error) {
    outbox.write(
      unsavedEdits().map((each) => (each === entry ? { ...entry, cause: messageOf(error) } : each)),
    );
  }
  outbox.draw();
}

export function retryFailed(): void {
  const failed = unsavedEdits().filter((entry) => entry.cause);
  outbox.write(unsavedEdits().filter((entry) => !entry.cause));
  for (const entry of failed) void send({ ...entry, cause: undefined });
}

export function useUnsaved(): Unsaved[] {
  return useSyncExternalStore(outbox.subscribe, unsavedEdits);
}
