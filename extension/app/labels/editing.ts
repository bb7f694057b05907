import { UserError } from '../../domain/errors';
import { editsLeftBy, type MarkEdit } from '../../domain/marks';
import type { RolloutId } from '../../domain/rollout';
import type { LabelAction } from '../../store/label-store';
import type { Dataset } from '../dataset';
import type { Workbench } from '../workbench';

/** The edit goes to the content that was shown under this id, whatever has happened to its file since. */
export function labelAction(
  { shown, workbench }: Pick<Dataset, 'shown' | 'workbench'>,
  id: RolloutId,
  edits: MarkEdit[],
  origin: Omit<LabelAction, 'target' | 'edits' | 'annotator'>,
): LabelAction {
  const { rollout, file } = shown.get(id);
  for (const { step, label } of edits) {
    if (step === null ? label !== undefined : step >= rollout.steps.length)
      throw new UserError('The rollout has no such step.');
  }
  const blind = origin.blind && !shown.withScores.has(id);
  return {
    ...origin,
    annotator: workbench.annotator,
    blind,
    target: { id, file: file.path, rollout },
    edits,
  };
}

/** Saves one window's edits, and keeps those that failed, which the page forgets when its editor closes. */
export class LabelWriter {
  private failed: { editor: string; action: LabelAction }[] = [];

  constructor(private readonly workbench: Workbench) {}

  save(editor: string, action: LabelAction): void {
    const { target, edits, queue } = action;
    // Trying an earlier edit again must not undo this one.
    this.failed = this.failed
      .map((old) =>
        old.action.target.id === target.id && old.action.queue === queue
          ? { ...old, action: { ...old.action, edits: editsLeftBy(old.action.edits, edits) } }
          : old,
      )
      .filter((old) => old.action.edits.length > 0);
    this.failed.push({ editor, action });
    this.workbench.project.labels.record(action);
    this.failed.pop();
    this.workbench.notify('labels');
  }

  /** Tries an editor's failed edits again, in order. */
  retry(editor: string): void {
    const own = (): LabelAction | undefined => this.failed.find((each) => each.editor === editor)?.action;
    for (let action = own(); action; action = own()) {
      this.workbench.project.labels.record(action);
      this.failed = this.failed.filter((each) => each.action !== action);
      this.workbench.notify('labels');
    }
  }
}
