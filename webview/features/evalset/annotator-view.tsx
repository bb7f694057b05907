import { useEffect, type ReactElement, type ReactNode } from 'react';
import type { ShareProgress } from '../../../extension/domain/evalset/reports';
import { formatCount, plural } from '../../../extension/domain/wording';
import { runCommand } from '../../host/client';
import { useAction, useCall } from '../../host/queries';
import { Button, Icon, LinkButton } from '../../ui/controls';
import { Banner } from '../../ui/layout';
import { DeskFrame, KeyButton } from './desk-frame';
import { useSetDesk, type SetDesk } from './use-set-desk';

const shareDesk = { kind: 'share' } as const;

function SentBack({ at, splits }: { at: SetDesk; splits: ShareProgress['splits'] }): ReactElement[] {
  const positionOf = (id: string): number => at.stops?.findIndex((stop) => stop.id === id) ?? -1;
  return splits.flatMap(({ verdict, start, rollouts }, index) =>
    verdict && !verdict.accepted ? (
      <Banner key={index} kind="warning">
        <strong>
          The lead sent back split {index + 1},{' '}
          <LinkButton onClick={() => at.desk.goTo(start, 0)}>
            rollouts {formatCount(start + 1)} to {formatCount(start + rollouts)}
          </LinkButton>
          .
        </strong>{' '}
        {verdict.note}
        {verdict.stepNotes.length > 0 && (
          <span className="noted-steps">
            Notes on
            {verdict.stepNotes.map(({ rollout, step }) => (
              <LinkButton key={`${rollout} ${step}`} onClick={() => at.desk.goTo(positionOf(rollout), step)}>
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
  share: { done, guideline, guidelineRead },
}: {
  at: SetDesk;
  share: ShareProgress & { guidelineRead: number };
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

function Finished({ share }: { share: ShareProgress & { packed: boolean } }): ReactNode {
  const { done, rollouts, splits, packed } = share;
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
  const at = useSetDesk(shareDesk);
  const { data: share } = useCall(
    'evalset.share',
    { revision },
    { topics: ['labels', 'evalset'], keepPrevious: true },
  );
  const { desk } = at;
  useEffect(() => void desk.refresh(), [desk, revision]);
  const split = share?.splits.findLastIndex(({ start }) => start <= at.state.position) ?? -1;
  return (
    <>
      <div className="set-bar">
        {share && (
          <>
            <strong>
              <Icon name="account" /> {share.annotator}
            </strong>
            <span className="muted ellipsis" title={`Your labels are kept beside ${share.path}`}>
              {share.set}
              {share.splits.length > 1 && split >= 0 && ` · split ${split + 1} of ${share.splits.length}`}
            </span>
            <progress aria-label="Rollouts done" value={share.done} max={share.rollouts} />
            <span>
              {formatCount(share.done)} of {plural(share.rollouts, 'rollout')} done
              {share.skipped > 0 && ` · ${formatCount(share.skipped)} skipped`}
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
          Guideline{share && ` v${share.guideline.version}`}
        </KeyButton>
        {share?.packed && (
          <Button secondary={share.done < share.rollouts} onClick={() => runCommand('returnLabels')}>
            Return Labels…
          </Button>
        )}
      </div>
      {share && <SentBack at={at} splits={share.splits} />}
      {share && <GuidelineAdvice at={at} share={share} />}
      {share && <Finished share={share} />}
      <DeskFrame at={at} guideline={share?.guideline} />
    </>
  );
}
