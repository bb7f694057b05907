import { useEffect, type ReactElement, type ReactNode } from 'react';
import type { Guideline } from '../../../extension/domain/evalset/plan';
import type { KeyAction } from '../../../extension/domain/keys';
import type { StepLabel } from '../../../extension/domain/rollout';
import type { TaskView } from '../../../extension/protocol/calls/evalset';
import { useView } from '../../host/view-context';
import { Chip, Icon } from '../../ui/controls';
import { Dialog } from '../../ui/dialog';
import { Banner } from '../../ui/layout';
import { RichText } from '../../ui/rich-text';
import { Inspector } from '../inspector/inspector';
import { keyNames, keyTitle } from '../inspector/key-names';
import { labelLook } from '../inspector/label-look';
import type { OpenTask } from './use-task';

function LabelChip({ label, children }: { label: StepLabel | null; children?: ReactNode }): ReactElement {
  const look = label === null ? undefined : labelLook(label);
  return (
    <Chip tone={look?.name} icon={look?.icon}>
      {children}
      {look?.name ?? 'no label'}
    </Chip>
  );
}

function Remarks({ view, step }: { view: TaskView; step: number }): ReactElement | null {
  const { votes = [], decided, note } = view.remarks.at(step) ?? {};
  const own = view.marks.find((mark) => mark.step === step)?.label;
  const elsewhere = decided !== undefined && decided !== own;
  if (note) {
    return (
      <p className="lead-note">
        <Icon name="reply" /> <strong>The lead:</strong> {note}
      </p>
    );
  }
  if (votes.length === 0 && !elsewhere) return null;
  return (
    <div className="votes" role="group" aria-label={`Votes on step ${step + 1}`}>
      <span className="muted">{votes.length === 1 ? 'Vote' : 'Votes'}</span>
      {votes.map((vote, at) => (
        <span key={at} className="vote">
          <LabelChip label={vote.label} /> {vote.note}
        </span>
      ))}
      {elsewhere && <LabelChip label={decided}>you settled it: </LabelChip>}
    </div>
  );
}

function GuidelineSheet({ guideline, onClose }: { guideline: Guideline; onClose: () => void }): ReactElement {
  const keys = useView().summary.keys.guideline;
  useEffect(() => {
    const press = (event: KeyboardEvent): void => {
      if (event.repeat || !keyNames(event).some((name) => keys.includes(name))) return;
      // The controller must not see the key, or it would open the sheet again.
      event.stopPropagation();
      onClose();
    };
    document.addEventListener('keydown', press, true);
    return () => document.removeEventListener('keydown', press, true);
  }, [keys, onClose]);
  return (
    <Dialog title={`Guideline, version ${guideline.version}`} className="guideline" onClose={onClose}>
      <RichText text={guideline.text} />
    </Dialog>
  );
}

export function KeyButton({
  at,
  action,
  children,
}: {
  at: OpenTask;
  action: KeyAction;
  children: ReactNode;
}): ReactElement {
  const key = useView().summary.keys[action].at(0);
  return (
    <button type="button" className="key-button" onClick={() => at.controller.act(action)}>
      {key && <kbd>{keyTitle(key)}</kbd>} {children}
    </button>
  );
}

/** The inspector of an eval set's task. Its children show where the task has no item. */
export function TaskFrame({
  at,
  guideline,
  children,
}: {
  at: OpenTask;
  guideline?: Guideline;
  children?: ReactNode;
}): ReactElement {
  const skips = (at.state.view as TaskView | undefined)?.skips ?? [];
  return (
    <>
      {at.error && <Banner kind="error">{at.error}</Banner>}
      {skips.length > 0 && <Banner kind="info">Skipped: {skips.join('; ')}</Banner>}
      <Inspector
        controller={at.controller}
        state={at.state}
        stepExtra={(view, step) => <Remarks view={view as TaskView} step={step} />}
      >
        {at.items?.length === 0 && children}
      </Inspector>
      {at.guidelineOpen && guideline && (
        <GuidelineSheet guideline={guideline} onClose={() => at.showGuideline(false)} />
      )}
    </>
  );
}
