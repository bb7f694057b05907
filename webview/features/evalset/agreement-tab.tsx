import type { ReactElement } from 'react';
import { sumOf } from '../../../extension/domain/lists';
import {
  describeOpenSteps,
  describePlanned,
  formatCoefficient,
  formatInterval,
} from '../../../extension/domain/evalset/messages';
import { formatCount, formatPercent, plural } from '../../../extension/domain/wording';
import { runCommand } from '../../host/client';
import { useAction } from '../../host/queries';
import { Button, LinkButton } from '../../ui/controls';
import { Banner, Figure, Page, Row, Section } from '../../ui/layout';
import { AgreementTables } from './agreement-tables';
import { SkipTable, TeamTables, type ReportProps } from './team-tables';

function Headline({ report }: Pick<ReportProps, 'report'>): ReactElement {
  const { annotators, splits, agreement, steps } = report;
  const [done, given] = [sumOf(annotators, (each) => each.done), sumOf(annotators, (each) => each.rollouts)];
  const accepted = splits.filter(({ state }) => state === 'accepted').length;
  return (
    <Row>
      <Figure
        label="Labelled"
        value={formatPercent(Math.floor((100 * done) / given) / 100, 0)}
        detail={`${formatCount(done)} of ${formatCount(given)} handed out`}
      />
      <Figure
        label="Krippendorff's α"
        value={formatCoefficient(agreement.alpha)}
        detail={agreement.interval ? formatInterval(agreement) : undefined}
      />
      <Figure
        label="Accepted"
        value={formatCount(accepted)}
        detail={`of ${plural(splits.length, 'split')}`}
      />
      <Figure
        label="Disputed steps"
        value={formatCount(steps.disputed)}
        detail={plural(report.ties, 'tie')}
      />
      <Figure
        label="Settled"
        value={formatCount(report.ready)}
        detail={`of ${plural(report.rollouts, 'rollout')}`}
      />
    </Row>
  );
}

function NextSteps({ report, go }: ReportProps): ReactElement {
  const publish = useAction('evalset.publishGuideline');
  const majorities = useAction('evalset.acceptMajorities');
  const undo = useAction('evalset.undoMajorities');
  const { annotators, guideline, gold, steps, ties, splits } = report;
  const begun = annotators.some(({ labelledSteps, skipped }) => labelledSteps + skipped > 0);
  const sentBack = splits.filter(({ state }) => state === 'sent back').map(({ name }) => name);
  const open = describeOpenSteps(report);
  const error = publish.error ?? majorities.error ?? undo.error;
  return (
    <div className="set-banners">
      {error && <Banner kind="error">{error.message}</Banner>}
      {!begun && (
        <Banner kind="info">
          <LinkButton onClick={() => runCommand('writePacks')}>Write the packs</LinkButton> and send each
          annotator theirs. On a shared folder they need none: each picks their name with{' '}
          <LinkButton onClick={() => runCommand('openEvalSet')}>Open Eval Set</LinkButton>.
        </Banner>
      )}
      {guideline.edited && (
        <Banner
          kind="warning"
          actions={
            <Button secondary onClick={() => publish.mutate({})}>
              Publish Version {guideline.version + 1}
            </Button>
          }
        >
          The guideline was edited. Annotators still see version {guideline.version}.
        </Banner>
      )}
      {gold.unanswered > 0 && (
        <Banner
          kind="warning"
          actions={
            <Button secondary onClick={() => go({ kind: 'gold' })}>
              Answer Gold Items
            </Button>
          }
        >
          Gold accuracy needs your answers to {plural(gold.unanswered, 'gold rollout')}.
        </Banner>
      )}
      {sentBack.length > 0 && (
        <Banner kind="info">
          Sent back: {sentBack.join(', ')}. An annotator with a pack sees your notes in{' '}
          <LinkButton onClick={() => runCommand('writePacks')}>a new one</LinkButton>.
        </Banner>
      )}
      {begun && (
        <Banner
          kind="info"
          actions={
            steps.disputed > ties && (
              <Button secondary title="Ties stay open" onClick={() => majorities.mutate({})}>
                Settle {formatCount(steps.disputed - ties)} by Majority
              </Button>
            )
          }
        >
          {open ? (
            <>
              The export waits for <LinkButton onClick={() => go({ kind: 'open' })}>{open}</LinkButton>.
            </>
          ) : (
            'Every step is settled, so the set is ready to export.'
          )}
          {steps.majority > 0 && (
            <>
              {' '}
              Settled by majority: {plural(steps.majority, 'step')}.{' '}
              <LinkButton onClick={() => undo.mutate({})}>Undo</LinkButton>
            </>
          )}
        </Banner>
      )}
    </div>
  );
}

export function AgreementTab({ report, go }: ReportProps): ReactElement {
  return (
    <Page>
      <Section
        title={report.name}
        note={describePlanned(report.planned)}
        actions={
          <Row>
            {report.gold.rollouts > 0 && (
              <LinkButton onClick={() => go({ kind: 'gold' })}>Edit the gold answers</LinkButton>
            )}
            <LinkButton onClick={() => runCommand('editGuideline')}>
              Edit the guideline (version {report.guideline.version})
            </LinkButton>
          </Row>
        }
      >
        <Headline report={report} />
        <NextSteps report={report} go={go} />
      </Section>
      <TeamTables report={report} go={go} />
      <AgreementTables agreement={report.agreement} />
      <SkipTable report={report} go={go} />
    </Page>
  );
}
