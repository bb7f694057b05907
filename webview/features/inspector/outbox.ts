import { useSyncExternalStore } from 'react';
import { messageOf } from '../../../extension/domain/errors';
import type { MarkEdit } from '../../../extension/domain/marks';
import type { RolloutView } from '../../../extension/protocol/views';

export interface Unsaved {
  view: RolloutView;
  edits: MarkEdit[];
  save: (edits: MarkEdit[]) => Promise<void>;
  /** Set once the write has failed. */
  cause?: string;
}

/** A save that ends within this time is drawn once, with its result. Drawing before that would delay it. */
export const usualSaveMilliseconds = 80;

/** Edits on their way to the disk, and those that failed. They belong to the page, and so outlive a change of tab. */
let unsaved: Unsaved[] = [];
const listeners = new Set<() => void>();

function update(entries: Unsaved[]): void {
  unsaved = entries;
  listeners.forEach((listener) => listener());
}

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  return () => void listeners.delete(listener);
}

/** What is left of an edit once later ones have had their say. */
function remainder(old: MarkEdit, later: MarkEdit[]): MarkEdit[] {
  const replaced = later.filter((edit) => edit.step === old.step).flatMap((edit) => Object.keys(edit));
  const fields = Object.entries(old).filter(([field]) => field !== 'step' && !replaced.includes(field));
  return fields.length > 0 ? [{ ...Object.fromEntries(fields), step: old.step }] : [];
}

export async function send(entry: Unsaved): Promise<void> {
  unsaved = [...unsaved, entry];
  const slow = setTimeout(() => update(unsaved), usualSaveMilliseconds);
  try {
    await entry.save(entry.edits);
    // Trying a failed edit again must not undo this later one.
    const earlier = unsaved
      .slice(0, unsaved.indexOf(entry))
      .filter((each) => each.cause && each.view.id === entry.view.id);
    const rest = unsaved.map((each) =>
      earlier.includes(each)
        ? { ...each, edits: each.edits.flatMap((edit) => remainder(edit, entry.edits)) }
        : each,
    );
    update(rest.filter((each) => each !== entry && each.edits.length > 0));
  } catch (error) {
    update(unsaved.map((each) => (each === entry ? { ...entry, cause: messageOf(error) } : each)));
  } finally {
    clearTimeout(slow);
  }
}

export function retryFailed(): void {
  const failed = unsaved.filter((entry) => entry.cause);
  update(unsaved.filter((entry) => !entry.cause));
  for (const entry of failed) void send({ ...entry, cause: undefined });
}

export function unsavedEdits(): Unsaved[] {
  return unsaved;
}

export function useUnsaved(): Unsaved[] {
  return useSyncExternalStore(subscribe, unsavedEdits);
}
