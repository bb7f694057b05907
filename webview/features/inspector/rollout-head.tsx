import { useContext, type ReactElement } from 'react';
import { skipReason } from '../../../extension/domain/marks';
import { formatCount, formatPercent, plural } from '../../../extension/domain/wording';
import type { RolloutView } from '../../../extension/protocol/views';
import { runCommand } from '../../host/client';
import { useCall } from '../../host/queries';
import { useView } from '../../host/view-context';
import { Chip, IconButton, LinkButton } from '../../ui/controls';
import { Banner, Boundary } from '../../ui/layout';
import { FeaturesContext } from '../feature';
import type { LabellingController, LabellingState } from './labelling-controller';
import { ScoreCurve } from './score-curve';
import './rollout-head.css';

function Bis({
  value,
  mixture,
  reliability,
  alpha,
  rank,
  tied,
  of,
}: NonNullable<RolloutView['bis']>): ReactElement {
  return (
    <div className="bis">
      <span title="BIS = (p(1 − p) + α) × R, where p is the share of positive steps and R their mean MC score">
        <strong>BIS {value.toFixed(3)}</strong> = (mixture {mixture.toFixed(3)} + α {alpha}) × reliability{' '}
        {reliability.toFixed(2)}
      </span>
      <span
        className="muted"
        title="Its place in its source. Ties go by file order, as they do in a selection."
      >
        rank {formatCount(rank)} of {formatCount(of)} · top{' '}
        {formatPercent(Math.ceil((100 * rank) / of) / 100, 0)}
        {tied > 0 && ` · tied with ${formatCount(tied)}`}
      </span>
    </div>
  );
}

function Siblings({ id }: { id: string }): ReactElement | null {
  const { show } = useView();
  const { data } = useCall('rollout.siblings', { id }, { topics: ['content'] });
  if (!data || data.count < 2) return null;
  return (
    <LinkButton title="Show all rollouts of this question" onClick={() => show({ filter: data.filter })}>
      {plural(data.count - 1, 'sibling')}
    </LinkButton>
  );
}

export function RolloutHead({
  controller,
  state,
  view,
}: {
  controller: LabellingController;
  state: LabellingState;
  view: RolloutView;
}): ReactElement {
  const features = useContext(FeaturesContext);
  const { summary } = useView();
  const skipped = skipReason(view.marks, view.annotator);
  const chosen = view.scores?.find((entry) => entry.chosen);
  // Inside a blind queue, the list with its scores would be one click away.
  const mayLeave = !view.blind || summary.blind;
  return (
    <div className="rollout-head">
      <div className="rollout-title">
        <h2 className="ellipsis" title={`${view.file}, line ${view.line}`}>
          {view.title ?? `${view.source} #${view.line}`}
        </h2>
        {view.blind && <Chip icon="eye-closed">blind</Chip>}
        {view.policyModel && <Chip title="The model that wrote the solution">{view.policyModel}</Chip>}
        {view.outcome !== undefined && (
          <Chip tone={view.outcome ? 'positive' : 'negative'}>
            final answer {view.outcome ? 'right' : 'wrong'}
          </Chip>
        )}
        {!view.blind &&
          features.map(
            ({ RolloutSlot }, index) =>
              RolloutSlot && (
                <Boundary key={index}>
                  <RolloutSlot view={view} />
                </Boundary>
              ),
          )}
        <span className="rollout-links">
          {mayLeave && <Siblings id={view.id} />}
          {!view.blind && (
            <LinkButton onClick={() => runCommand('showRawLine', { id: view.id, row: view.row })}>
              Raw line
            </LinkButton>
          )}
          <span className="rollout-tools">
            <IconButton
              icon="tag"
              label="Tag the focused step's error"
              onClick={() => controller.openPrompt('tag')}
            />
            <IconButton
              icon="comment"
              label="Write a note on the focused step"
              onClick={() => controller.act('note')}
            />
            <IconButton
              icon="code"
              label="Show raw text"
              pressed={state.rawText}
              onClick={() => controller.act('rawText')}
            />
            <IconButton
              icon="debug-step-over"
              label="Skip this rollout"
              onClick={() => controller.act('skip')}
            />
            <IconButton
              icon="chevron-left"
              label="Previous rollout"
              onClick={() => controller.act('previousRollout')}
            />
            <IconButton
              icon="chevron-right"
              label="Next rollout"
              onClick={() => controller.act('nextRollout')}
            />
          </span>
        </span>
      </div>
      {view.bis && <Bis {...view.bis} />}
      {view.steps.some(({ mc, model }) => mc?.sampled || model !== undefined) && (
        <ScoreCurve view={view} step={state.step} onPick={(step) => controller.focusStep(step)} />
      )}
      {chosen?.error && (
        <Banner kind="warning">
          {chosen.set.name} gave no score: {chosen.error}
        </Banner>
      )}
      {skipped && (
        <Banner
          kind="info"
          actions={
            <LinkButton onClick={() => controller.edit([{ step: null, skip: null }])}>Take back</LinkButton>
          }
        >
          You skipped this rollout: {skipped}
        </Banner>
      )}
    </div>
  );
}
