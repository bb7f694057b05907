import { useEffect, type ReactElement, type ReactNode } from 'react';
import type { AssignmentProgress } from '../../../extension/domain/evalset/reports';
import { formatCount, plural } from '../../../extension/domain/wording';
import { runCommand } from '../../host/client';
import { useAction, useCall } from '../../host/queries';
import { Button, Icon, LinkButton } from '../../ui/controls';
import { Banner } from '../../ui/layout';
import { TaskFrame, KeyButton } from './task-frame';
import { useTask, type OpenTask } from './use-task';

const assignmentTask = { kind: 'assignment' } as const;

function SentBack({ at, splits }: { at: OpenTask; splits: AssignmentProgress['splits'] }): ReactElement[] {
  const positionOf = (id: string): number => at.items?.findIndex((item) => item.id === id) ?? -1;
  return splits.flatMap(({ verdict, start, rollouts }, index) =>
    verdict && !verdict.accepted ? (
      <Banner key={index} kind="warning">
        <strong>
          The lead sent back split {index + 1},{' '}
          <LinkButton onClick={() => at.controller.goTo(start, 0)}>
            rollouts {formatCount(start + 1)} to {formatCount(start + rollouts)}
          </LinkButton>
          .
        </strong>{' '}
        {verdict.note}
        {verdict.stepNotes.length > 0 && (
          <span className="noted-steps">
            Notes on
            {verdict.stepNotes.map(({ rollout, step }) => (
              <LinkButton
                key={`${rollout} ${step}`}
                onClick={() => at.controller.goTo(positionOf(rollout), step)}
              >
                #{positionOf(rollout) + 1} step {step + 1}
              </LinkButton>
            ))}
          </span>
        )}
      </Banner>
    ) : (
      []
    ),
  );
}

/** Asks for the guideline to be read: at the start, and when the lead has revised it. */
function GuidelineAdvice({
  at,
  assignment: { done, guideline, guidelineRead },
}: {
  at: OpenTask;
  assignment: AssignmentProgress & { guidelineRead: number };
}): ReactNode {
  const { mutate: markRead } = useAction('evalset.readGuideline');
  const { version } = guideline;
  const isNew = guidelineRead < version;
  const reading = isNew && (at.guidelineOpen || done === 0);
  useEffect(() => {
    if (reading) markRead({ version });
  }, [reading, version, markRead]);
  const link = <LinkButton onClick={() => at.showGuideline(true)}>the guideline</LinkButton>;
  if (done === 0)
    return (
      <Banner kind="info">
        Read {link} first, then label every step. Each label is saved as you give it.
      </Banner>
    );
  return (
    isNew && (
      <Banner kind="info">
        The lead has revised {link}, which is now at version {guideline.version}.
      </Banner>
    )
  );
}

function Finished({ assignment }: { assignment: AssignmentProgress & { packed: boolean } }): ReactNode {
  const { done, rollouts, splits, packed } = assignment;
  if (done < rollouts || splits.some(({ verdict }) => verdict?.accepted === false)) return null;
  return (
    <Banner kind="info">
      Every rollout is done.{' '}
      {packed ? 'Press Return Labels, and send that file to the lead.' : 'The lead sees your labels already.'}
    </Banner>
  );
}

/** All that an annotator sees: their own rollouts, their own progress, and what the lead wrote to them. */
export function AnnotatorView({ revision }: { revision?: string }): ReactElement {
  const at = useTask(assignmentTask);
  const { data: assignment } = useCall(
    'evalset.assignment',
    { revision },
    { topics: ['labels', 'evalset'], keepPrevious: true },
  );
  const { controller } = at;
  useEffect(() => void controller.refresh(), [controller, revision]);
  const split = assignment?.splits.findLastIndex(({ start }) => start <= at.state.position) ?? -1;
  return (
    <>
      <div className="set-bar">
        {assignment && (
          <>
            <strong>
              <Icon name="account" /> {assignment.annotator}
            </strong>
            <span className="muted ellipsis" title={`Your labels are kept beside ${assignment.path}`}>
              {assignment.set}
              {assignment.splits.length > 1 &&
                split >= 0 &&
                ` · split ${split + 1} of ${assignment.splits.length}`}
            </span>
            <progress aria-label="Rollouts done" value={assignment.done} max={assignment.rollouts} />
            <span>
              {formatCount(assignment.done)} of {plural(assignment.rollouts, 'rollout')} done
              {assignment.skipped > 0 && ` · ${formatCount(assignment.skipped)} skipped`}
            </span>
          </>
        )}
        <span className="spacer" />
        <KeyButton at={at} action="nextUnlabelled">
          Next unlabelled
        </KeyButton>
        <KeyButton at={at} action="skip">
          Skip
        </KeyButton>
        <KeyButton at={at} action="guideline">
          Guideline{assignment && ` v${assignment.guideline.version}`}
        </KeyButton>
        {assignment?.packed && (
          <Button
            secondary={assignment.done < assignment.rollouts}
            onClick={() => runCommand('returnLabels')}
          >
            Return Labels…
          </Button>
        )}
      </div>
      {assignment && <SentBack at={at} splits={assignment.splits} />}
      {assignment && <GuidelineAdvice at={at} assignment={assignment} />}
      {assignment && <Finished assignment={assignment} />}
      <TaskFrame at={at} guideline={assignment?.guideline} />
    </>
  );
}
