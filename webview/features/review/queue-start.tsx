import { useState, type ReactElement } from 'react';
import { maxSeed } from '../../../extension/domain/random';
import { maxQueueSize } from '../../../extension/domain/review/queue';
import { describeProgress } from '../../../extension/domain/review/queue-wording';
import { formatCount, formatDuration, plural } from '../../../extension/domain/wording';
import type { EstimatePlan, QueueSummary } from '../../../extension/protocol/review-views';
import { runCommand } from '../../host/client';
import { useAction, useCall } from '../../host/queries';
import { useView } from '../../host/view-context';
import { Button, Checkbox, IconButton, LinkButton, NumberField } from '../../ui/controls';
import { Banner, Busy, Empty, Grid, Loaded, Page, Row, Section } from '../../ui/layout';
import '../../ui/data-table.css';

interface Opens {
  onOpen: (queue: string) => void;
}

/** Used for the plan until the annotator has a pace of their own. */
const assumedSeconds = 9;

function HuntCard({ onOpen }: Opens): ReactElement {
  const { filter } = useView();
  const [size, setSize] = useState(200);
  const [filtered, setFiltered] = useState(false);
  const start = useAction('review.startHunt');
  return (
    <div className="review-card">
      <Section
        title="Hunt: find the wrong labels"
        note="The most suspicious steps first: low-MC positives, and positives that the model calls negative. Each says why it is there. A Hunt fixes labels; it cannot tell how common the errors are."
      >
        <Row>
          <NumberField label="Steps" value={size} onChange={setSize} min={1} max={maxQueueSize} step={1} />
          {filter.trim() !== '' && (
            <Checkbox label={`Only within ${filter}`} value={filtered} onChange={setFiltered} />
          )}
          <Button
            disabled={start.isPending}
            onClick={() =>
              start.mutate({ size, filter: filtered ? filter : '' }, { onSuccess: (queue) => onOpen(queue) })
            }
          >
            Start Hunt
          </Button>
          {start.isPending && <Busy />}
        </Row>
        {start.error && <Banner kind="error">{start.error.message}</Banner>}
      </Section>
    </div>
  );
}

interface PlanProps {
  plan: EstimatePlan;
  size: number;
  pace?: number;
  onSize: (size: number) => void;
}

function PlanTable({ plan, size, pace, onSize }: PlanProps): ReactElement {
  const margin = (half?: number): string => (half === undefined ? '–' : `± ${(half * 100).toFixed(1)}`);
  return (
    <div className="data-table">
      <table aria-label="What precision a number of labels buys">
        <thead>
          <tr>
            {['Labels', 'Time', 'At 1/16', 'Low-MC positives', 'All steps'].map((title) => (
              <th key={title} scope="col">
                {title}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {plan.sizes.map((row) => (
            <tr
              key={row.size}
              className={row.size === Math.min(size, plan.measuredSteps) ? 'strong' : undefined}
            >
              <td>
                <LinkButton onClick={() => onSize(row.size)}>{formatCount(row.size)}</LinkButton>
              </td>
              <td>{formatDuration(row.size * (pace ?? assumedSeconds))}</td>
              <td>{margin(row.lowest)}</td>
              <td>{margin(row.lowMc)}</td>
              <td>{margin(row.corpus)}</td>
            </tr>
          ))}
        </tbody>
      </table>
      <p className="muted">
        The 95 % margin in percentage points, if half the steps are wrong. It is smaller where errors are
        rarer, and larger where many steps share a question. The time is at{' '}
        {pace ? `your pace of ${pace.toFixed(1)}` : `an assumed ${assumedSeconds}`} s a label.
      </p>
    </div>
  );
}

function EstimateCard({ onOpen, pace }: Opens & { pace?: number }): ReactElement {
  const [size, setSize] = useState(200);
  const [ownSeed, setSeed] = useState<number>();
  const plan = useCall('review.plan', { size }, { topics: ['queues'], keepPrevious: true });
  const start = useAction('review.startEstimate');
  const seed = ownSeed ?? plan.data?.nextSeed ?? 1;
  return (
    <div className="review-card">
      <Section
        title="Estimate: measure the noise"
        note={`A random sample from ${plan.data ? plural(plan.data.measuredSteps, 'measured step') : 'the measured steps'}, stratified by MC score and shown blind. Item whenever you like: the part you have done is a random sample too.`}
      >
        <Row>
          <NumberField label="Labels" value={size} onChange={setSize} min={1} max={maxQueueSize} step={1} />
          <NumberField label="Seed" value={seed} onChange={setSeed} min={0} max={maxSeed} step={1} />
          <Button
            disabled={start.isPending || !plan.data}
            onClick={() => start.mutate({ size, seed }, { onSuccess: (queue) => onOpen(queue) })}
          >
            Start Estimate
          </Button>
        </Row>
        {start.error && <Banner kind="error">{start.error.message}</Banner>}
        <Loaded state={plan}>
          {(data) => <PlanTable plan={data} size={size} pace={pace} onSize={setSize} />}
        </Loaded>
      </Section>
    </div>
  );
}

function QueueList({ queues, onOpen }: Opens & { queues: QueueSummary[] }): ReactElement {
  return (
    <Section title="Queues">
      <ul className="queue-list">
        {queues.map((queue) => (
          <li key={queue.id}>
            <LinkButton onClick={() => onOpen(queue.id)}>
              {queue.next === undefined ? 'Open' : 'Continue'} {queue.name}
            </LinkButton>
            <progress aria-label={queue.name} value={queue.labelled + queue.skipped} max={queue.total} />
            <span className="muted ellipsis">
              {[describeProgress(queue), queue.detail].filter(Boolean).join(' · ')}
            </span>
            <IconButton
              icon="trash"
              label={`Delete ${queue.name}`}
              onClick={() => runCommand('deleteQueue', queue)}
            />
          </li>
        ))}
      </ul>
    </Section>
  );
}

export function QueueStart({ onOpen }: Opens): ReactElement {
  const { summary } = useView();
  const { data: queues = [], error } = useCall(
    'review.queues',
    {},
    { topics: ['queues', 'labels', 'content'] },
  );
  const pace = queues.findLast((queue) => queue.secondsPerLabel)?.secondsPerLabel;
  if (!summary.hasMc)
    return (
      <Empty title="This data set has no MC scores">
        A review looks for wrong MC labels. Open rollouts that have them, or make some with Generate MC
        Labels.
      </Empty>
    );
  return (
    <Page>
      {error && <Banner kind="error">{error.message}</Banner>}
      {queues.length > 0 && <QueueList queues={queues} onOpen={onOpen} />}
      <Grid>
        <EstimateCard onOpen={onOpen} pace={pace} />
        {!summary.blind && <HuntCard onOpen={onOpen} />}
      </Grid>
    </Page>
  );
}
