import type { ReactElement } from 'react';
import { formatCount, formatPercent, plural } from '../../../extension/domain/wording';
import type { HeatMap } from '../../../extension/protocol/calls/scoring';
import { runCommand } from '../../host/client';
import { useCall } from '../../host/queries';
import { useView } from '../../host/view-context';
import { LinkButton } from '../../ui/controls';
import { Loaded, Row, Section } from '../../ui/layout';
import { ModelControls } from '../rollouts/model-controls';
import { HeatMapChart } from './heat-map-chart';

const directions = [
  ['mc-positive', 'MC positive, model negative', 'perhaps a lucky continuation'],
  ['mc-zero', 'MC zero, model positive', 'perhaps a hard problem or a wrong reference'],
] as const;

function Comparison({ map }: { map: HeatMap }): ReactElement {
  const { summary, show } = useView();
  const list = (filter: string, sort?: string) => () => show({ tab: 'rollouts', filter, sort });
  return (
    <>
      <p>
        <LinkButton onClick={list('is:scored')}>
          {formatCount(map.scored)} of {plural(summary.rollouts, 'rollout')} scored
        </LinkButton>
        {map.failed > 0 && (
          <>
            {' · '}
            <LinkButton onClick={list('is:score-error')}>{formatCount(map.failed)} failed</LinkButton>
          </>
        )}
        {map.stale > 0 && (
          <>
            {' · '}
            <LinkButton onClick={list('is:score-stale')}>
              {formatCount(map.stale)} scored with other images
            </LinkButton>
          </>
        )}
        {map.set.meaning && <span className="muted"> · {map.set.meaning}</span>}
      </p>
      {!summary.hasMc && (
        <p className="muted">
          This data set has no MC scores to compare with.{' '}
          <LinkButton onClick={() => show({ tab: 'evaluate' })}>Evaluate against its labels</LinkButton>
        </p>
      )}
      {map.steps > 0 && (
        <>
          <HeatMapChart map={map} threshold={summary.threshold} />
          {directions.map(([direction, title, hint]) => (
            <p key={direction}>
              <LinkButton onClick={list(`disagree:${direction}`, 'disagreement')}>{title}</LinkButton>:{' '}
              {plural(map.disagreements[direction], 'step')} (
              {formatPercent(map.disagreements[direction] / map.steps)})
              <span className="muted">, {hint}</span>
            </p>
          ))}
          <p className="muted">
            A model trained on these labels shares their errors, so agreement is weak evidence.
          </p>
        </>
      )}
    </>
  );
}

export function ComparisonSection(): ReactElement {
  const { summary } = useView();
  const [hasScores, chosen] = [summary.scoreSets.length > 0, summary.scoreSet !== undefined];
  const state = useCall('scores.heatMap', {}, { topics: ['scores'], enabled: chosen, keepPrevious: true });
  const actions = (
    <>
      <LinkButton onClick={() => runCommand('importScores')}>Import…</LinkButton>
      {chosen && <LinkButton onClick={() => runCommand('exportScores')}>Export…</LinkButton>}
      {hasScores && <LinkButton onClick={() => runCommand('renameScores')}>Rename…</LinkButton>}
      {hasScores && <LinkButton onClick={() => runCommand('deleteScores')}>Delete…</LinkButton>}
    </>
  );
  return (
    <Section title="Model scores" actions={actions}>
      {hasScores ? (
        <>
          <Row>
            <ModelControls summary={summary} />
          </Row>
          {chosen ? (
            <Loaded state={state}>{(map) => <Comparison map={map} />}</Loaded>
          ) : (
            <p className="muted">
              This project has several score sets. Choose the one to compare with MC and to filter by.
            </p>
          )}
        </>
      ) : (
        <p className="muted">
          There are none yet. Score with a model, or import scores from your own code, from{' '}
          <code>prm-lens score</code> or from the BIS evaluator.
        </p>
      )}
    </Section>
  );
}
