import { LRUCache } from 'lru-cache';
import type { CorpusFile } from '../../corpus/corpus';
import { UserError } from '../../domain/errors';
import type { Rollout, RolloutId } from '../../domain/rollout';

interface ShownRollout {
  rollout: Rollout;
  file: CorpusFile;
}

/** What one editor was shown. A view names rollouts by id alone, so that a label never depends on a row number. */
export class ShownRollouts {
  /** Those whose scores were shown. A later label on one is not blind, whatever is hidden by then. */
  readonly withScores = new Set<RolloutId>();
  private readonly recent = new LRUCache<RolloutId, ShownRollout>({ max: 500 });

  add(id: RolloutId, entry: ShownRollout): void {
    this.recent.set(id, entry);
  }

  get(id: RolloutId): ShownRollout {
    const entry = this.recent.get(id);
    if (!entry)
      throw new UserError('This rollout has been out of view for too long. Move away from it and back.');
    return entry;
  }
}
