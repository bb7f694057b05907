import { useEffect, useRef, useState, type ReactElement } from 'react';
import { messageOf } from '../../../extension/domain/errors';
import { describeProgress } from '../../../extension/domain/review/queue-wording';
import { formatCount, formatDuration, plural } from '../../../extension/domain/wording';
import type { QueueSummary } from '../../../extension/protocol/review-views';
import { call, runCommand } from '../../host/client';
import { useCall } from '../../host/queries';
import { useView } from '../../host/view-context';
import { Button, Icon, IconButton, LinkButton } from '../../ui/controls';
import { Banner, Busy } from '../../ui/layout';
import type { LabellingController, LabellingState } from '../inspector/labelling-controller';
import { Inspector } from '../inspector/inspector';
import { useUnsaved } from '../inspector/outbox';
import type { ItemSource } from '../inspector/item-source';
import { useLabelling } from '../inspector/use-labelling';

/** A controller on a queue, and the reasons for each item that it has loaded. */
function useQueueView(queue: string): [LabellingController, LabellingState, string[]] {
  const reasons = useRef(new Map<number, string[]>()).current;
  const source: ItemSource = {
    advance: 'item',
    oneStep: true,
    queue,
    async load(position, backward) {
      const item = await call('review.item', { queue, position, backward });
      if (item) reasons.set(item.position, item.reasons);
      return item && { view: item.view, position: item.position, matched: [item.step] };
    },
    locate: (rollout, step) => call('review.locate', { queue, rollout, step }),
    async seek(to, { position }) {
      if (to === 'disagreement') return undefined;
      const { next } = await call('review.progress', { queue, after: position });
      return next === undefined ? undefined : { position: next };
    },
    save: (view, edits) => call('review.answer', { queue, rollout: view.id, edits }),
    async refresh(view) {
      const { position } = controller.state;
      const item = await call('review.item', { queue, position });
      // The next item may be another step of the same rollout, which is cut elsewhere.
      if (position !== controller.state.position) return undefined;
      if (item?.position === position) return item.view;
      return void controller.replace(view.id, position);
    },
  };
  const [controller, state] = useLabelling(source);
  return [controller, state, reasons.get(state.position) ?? []];
}

function describePace({ secondsPerLabel, total, labelled, skipped }: QueueSummary): string | undefined {
  if (secondsPerLabel === undefined) return undefined;
  const left = (total - labelled - skipped) * secondsPerLabel;
  return `${secondsPerLabel.toFixed(1)} s a label${left > 0 ? ` · ${formatDuration(left)} left` : ''}`;
}

function Ending({
  progress,
  controller,
}: {
  progress: QueueSummary;
  controller: LabellingController;
}): ReactElement {
  const { show, summary } = useView();
  const { name, kind, total, labelled, skipped, negative, next } = progress;
  if (next !== undefined) {
    return (
      <Banner kind="info" actions={<Button onClick={() => controller.goTo(next)}>Go Back</Button>}>
        This is the end of {name}, with {plural(total - labelled - skipped, 'step')} still open.
      </Banner>
    );
  }
  const onward = kind === 'estimate' ? 'Show the Noise' : 'Show the Corrections';
  const argument = kind === 'hunt' ? 'corrections' : undefined;
  return (
    <Banner
      kind="info"
      actions={!summary.blind && <Button onClick={() => show({ tab: 'noise', argument })}>{onward}</Button>}
    >
      {name} is done.
      {kind === 'hunt' && ` You called ${formatCount(negative)} of ${plural(labelled, 'step')} wrong.`}
    </Banner>
  );
}

interface QueueViewProps {
  queue: string;
  onLeave: () => void;
}

export function QueueView({ queue, onLeave }: QueueViewProps): ReactElement {
  const { show } = useView();
  const [controller, state, reasons] = useQueueView(queue);
  const { data: progress, ...asking } = useCall(
    'review.progress',
    { queue },
    { topics: ['labels', 'queues'] },
  );
  const unsaved = useUnsaved();
  const [failure, setFailure] = useState<string>();
  useEffect(() => {
    // A cached answer would be the place where the queue stood when the tab was last open.
    call('review.progress', { queue }).then(
      ({ next }) => controller.goTo(next ?? 0),
      (error: unknown) => setFailure(messageOf(error)),
    );
  }, [controller, queue]);

  const error = asking.error?.message ?? failure;
  const { view, position, step: focus } = state;
  return (
    <div className="queue-view">
      <div className="queue-bar">
        <IconButton icon="arrow-left" label="All queues" onClick={onLeave} />
        {progress && (
          <>
            <h2>{progress.name}</h2>
            {view && <span>#{formatCount(position + 1)}</span>}
            <progress
              aria-label="Progress"
              value={progress.labelled + progress.skipped}
              max={progress.total}
            />
            <span className="muted" role="status">
              {[describeProgress(progress), describePace(progress)].filter(Boolean).join(' · ')}
            </span>
            <span className="spacer" />
            {progress.kind === 'hunt' && (
              <LinkButton
                title="Sample more continuations for these steps"
                onClick={() => runCommand('remeasure', { filter: `queue:${queue}` })}
              >
                Re-measure…
              </LinkButton>
            )}
            {view && !view.blind && (
              <LinkButton onClick={() => show({ filter: `id:${view.id} step:${focus + 1}` })}>
                Open in the list
              </LinkButton>
            )}
          </>
        )}
      </div>
      {error && <Banner kind="error">{error}</Banner>}
      {progress && progress.missing > 0 && (
        <Banner kind="warning">
          {plural(progress.missing, 'step')} of this queue left the data set when its files changed.
        </Banner>
      )}
      {progress &&
        unsaved.length === 0 &&
        (progress.next === undefined || (state.ended && !asking.fetching)) && (
          <Ending progress={progress} controller={controller} />
        )}
      <Inspector
        controller={controller}
        state={state}
        stepExtra={(_, step) =>
          step === focus && (
            <p className="queue-reason">
              <Icon name={reasons.length > 0 ? 'search' : 'question'} />{' '}
              {reasons.join(' ') || 'Is this step correct, given the image and the question?'}
            </p>
          )
        }
      >
        {!progress && !error && <Busy progress={asking.progress} />}
      </Inspector>
    </div>
  );
}
