import { useState, type ReactElement } from 'react';
import type { SetReport, SplitReport } from '../../../extension/domain/evalset/reports';
import { formatCount, plural } from '../../../extension/domain/wording';
import { useAction } from '../../host/queries';
import { Button, LinkButton, TextField } from '../../ui/controls';
import { Dialog } from '../../ui/dialog';
import { Banner, Empty, Row } from '../../ui/layout';
import { useUnsaved } from '../inspector/outbox';
import { TaskFrame, KeyButton } from './task-frame';
import type { LeadPlace } from './lead-place';
import { useTask, type OpenTask } from './use-task';

const advice = {
  disputed: 'One key settles the step. The votes are kept.',
  open: 'These steps block the export. Your label settles each.',
  all: 'Your label on any step overrides its votes. A rollout that you skip is not exported.',
  gold: 'Your answers measure the annotators, and settle these steps.',
  audit: 'Correct a step with 1, 2 or 3. The annotator sees only your notes (N).',
  assignment: '',
};

function Judgement({
  at,
  split,
  onDone,
}: {
  at: OpenTask;
  split: SplitReport;
  onDone: () => void;
}): ReactElement {
  const unsaved = useUnsaved().length > 0;
  const judge = useAction('evalset.judge');
  // The note outlives its dialog, which may be closed to look at a step again.
  const [note, setNote] = useState('');
  const [writing, setWriting] = useState(false);
  const decide = (accepted: boolean): void =>
    judge.mutate({ split: split.name, accepted, note: accepted ? '' : note }, { onSuccess: onDone });
  const write = (): void => {
    // Closing a step's note field saves what it holds.
    at.controller.closePrompt();
    setWriting(true);
  };
  const failure = judge.error && <Banner kind="error">{judge.error.message}</Banner>;
  return (
    <>
      {!writing && failure}
      <Button secondary onClick={write}>
        Send Back…
      </Button>
      <Button disabled={judge.isPending} onClick={() => decide(true)}>
        Accept Split
      </Button>
      {writing && (
        <Dialog title={`Send back ${split.name}`} onClose={() => setWriting(false)}>
          <div className="set-form">
            <TextField label={`Note for ${split.annotator}`} rows={4} value={note} onChange={setNote} />
            <p className="muted">
              Your notes on the audited steps go with it. To name a rollout, use the number that its title
              gives for {split.annotator}. Unless you share a folder, send {split.annotator} a new pack
              afterwards.
            </p>
            {failure}
            <Row>
              <Button disabled={judge.isPending || unsaved} onClick={() => decide(false)}>
                Send Back
              </Button>
            </Row>
          </div>
        </Dialog>
      )}
    </>
  );
}

interface LeadTaskProps {
  place: LeadPlace;
  report: SetReport;
  revision?: string;
  onLeave: () => void;
}

export function LeadTask({ place, report, revision, onLeave }: LeadTaskProps): ReactElement {
  const [name] = useState(place);
  const at = useTask(name, name.row, revision);
  const split = name.kind === 'audit' ? report.splits.find((each) => each.name === name.split) : undefined;
  const back = <LinkButton onClick={onLeave}>Back to Agreement</LinkButton>;
  const count = at.items?.length ?? 0;
  return (
    <>
      <div className="set-bar" hidden={count === 0}>
        <strong>
          {split && `${split.name} · `}
          {at.items?.at(0)?.step === undefined ? 'Rollout' : 'Step'} {formatCount(at.state.position + 1)} of{' '}
          {formatCount(count)}
        </strong>
        <span className="muted">
          {split?.audit.differing
            ? `You differ on ${formatCount(split.audit.differing)} of ${plural(split.audit.steps, 'step')}.`
            : advice[name.kind]}
        </span>
        <span className="spacer" />
        <KeyButton at={at} action="guideline">
          Guideline
        </KeyButton>
        {split && <Judgement at={at} split={split} onDone={onLeave} />}
      </div>
      {at.state.ended && count > 0 && (
        <Banner kind="info" actions={!split && back}>
          That was the last one.{split && ' Accept the split, or send it back.'}
        </Banner>
      )}
      <TaskFrame at={at} guideline={report.guideline}>
        <Empty
          icon="pass"
          title={name.kind === 'disputed' ? 'No step is in dispute' : 'No steps left to label'}
        >
          {back}
        </Empty>
      </TaskFrame>
    </>
  );
}
