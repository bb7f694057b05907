import { UserError } from '../../domain/errors';
import { isEmptyMark, type LabelEvent, type MarkEdit } from '../../domain/marks';
import type { RolloutId } from '../../domain/rollout';
import type { LabelAction } from '../../store/label-store';
import { shownRollout } from '../browse/shown-rollouts';
import type { Workbench } from '../workbench';

export function visibleMarks(
  { project, annotator }: Workbench,
  rollout: RolloutId,
  blind: boolean,
): LabelEvent[] {
  return project.labels
    .marksOf(rollout)
    .filter((mark) => !isEmptyMark(mark) && (!blind || mark.annotator === annotator));
}

/** The edit goes to the content that was shown under this id, whatever has happened to its file since. */
export function editMarks(
  workbench: Workbench,
  id: RolloutId,
  edits: MarkEdit[],
  origin: Omit<LabelAction, 'target' | 'edits'>,
): void {
  const { rollout, file } = shownRollout(id);
  for (const { step, label } of edits) {
    if (step === null ? label !== undefined : step >= rollout.steps.length)
      throw new UserError('The rollout has no such step.');
  }
  workbench.project.labels.record({ ...origin, target: { id, file: file.path, rollout }, edits });
  workbench.notify('labels');
}
