import { LRUCache } from 'lru-cache';
import type { CorpusFile } from '../../corpus/corpus';
import { UserError } from '../../domain/errors';
import type { Rollout, RolloutId } from '../../domain/rollout';

export interface ShownRollout {
  rollout: Rollout;
  file: CorpusFile;
}

/** A view names rollouts by id alone. This keeps what it was shown, so that a label never depends on a row number. */
const shown = new LRUCache<RolloutId, ShownRollout>({ max: 500 });

export function rememberShown(id: RolloutId, entry: ShownRollout): void {
  shown.set(id, entry);
}

export function shownRollout(id: RolloutId): ShownRollout {
  const entry = shown.get(id);
  if (!entry)
    throw new UserError('This rollout has been out of view for too long. Move away from it and back.');
  return entry;
}
