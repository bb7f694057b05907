import type { KeyAction } from '../../../extension/domain/keys';
import type { LabelEvent, MarkEdit, Reverted } from '../../../extension/domain/marks';
import type { RolloutId } from '../../../extension/domain/rollout';
import type { RolloutView } from '../../../extension/protocol/views';

export interface Item {
  view: RolloutView;
  /** Set where the source passes over positions whose rollouts have gone. */
  position?: number;
  /** The steps that the item is about. The first gets the focus; without any, the first unlabelled step does. */
  matched?: number[];
}

export interface Place {
  position: number;
  step?: number;
}

/** Where the keys lead: through the list, a review queue, an annotator's share, or the disputes of an eval set. */
export interface ItemSource {
  /** Gives undefined past the end. */
  load: (position: number, backward: boolean) => Promise<Item | undefined>;
  /** Whether a label moves on to the rollout's next step, or straight to the next item. */
  advance: 'step' | 'item';
  /** Set where only the step that an item opens at may be labelled. */
  oneStep?: true;
  /** Undo stays within it. */
  queue?: string;
  /** Where an undone label is, so that the controller can go there. */
  locate: (rollout: RolloutId, step: number | null) => Promise<number | undefined>;
  seek?: (to: 'unlabelled' | 'disagreement', from: Required<Place>) => Promise<Place | undefined>;
  /** Takes the place of `labels.edit` and `labels.revert`, for labels that are stored another way or under another name. */
  save?: (view: RolloutView, edits: MarkEdit[]) => Promise<LabelEvent[]>;
  revert?: (
    direction: 'undo' | 'redo',
  ) => Promise<(Pick<Reverted, 'rollout' | 'step'> & Partial<Reverted>) | undefined>;
  /** Takes the place of `rollout.view` when the rollout on screen may have changed. Undefined leaves it as it is. */
  refresh?: (view: RolloutView) => Promise<RolloutView | undefined>;
  /** Gets the keys that the controller has no use for, such as `guideline` and `filter`. */
  onAction?: (action: KeyAction) => void;
}
