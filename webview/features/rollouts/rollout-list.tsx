import { useQuery } from '@tanstack/react-query';
import { memo, type ReactElement } from 'react';
import { isLowMc } from '../../../extension/domain/mc';
import { labelNames } from '../../../extension/domain/rollout';
import { plural } from '../../../extension/domain/wording';
import { listPageSize as pageSize, type ListItem, type ListState } from '../../../extension/protocol/views';
import { call } from '../../host/client';
import { Icon, type Tone } from '../../ui/controls';
import { VirtualList } from '../../ui/virtual-list';

const rowHeight = 62;
const [sparkWidth, sparkHeight] = [110, 14];

interface Bar {
  tone: Tone;
  /** From 0 to 1, or null for a dot. */
  height: number | null;
}

function barsOf({ mc, fileLabels }: ListItem, cutoff: number): Bar[] | undefined {
  const mcTone = (score: number): Tone =>
    score <= 0 ? 'negative' : isLowMc(score, cutoff) ? 'warning' : 'info';
  if (mc) return mc.map((score) => ({ tone: score === null ? 'neutral' : mcTone(score), height: score }));
  if (!fileLabels?.some((label) => label !== null)) return undefined;
  return fileLabels.map((label) => ({
    tone: labelNames[label ?? 0],
    height: label === null ? null : (label + 1) / 2,
  }));
}

function Sparkline({ bars }: { bars: Bar[] }): ReactElement {
  const band = Math.min(7, sparkWidth / bars.length);
  return (
    <svg className="sparkline" width={band * bars.length} height={sparkHeight} aria-hidden="true">
      {bars.map(({ tone, height }, step) => {
        const pixels = height === null ? 1 : height <= 0 ? 2 : 3 + Math.min(1, height) * (sparkHeight - 3);
        return (
          <rect
            key={step}
            className={`tone-${tone}`}
            x={step * band}
            y={sparkHeight - pixels}
            width={band * (height === null ? 0.3 : 0.75)}
            height={pixels}
          />
        );
      })}
    </svg>
  );
}

const Entry = memo(function Entry({ item, cutoff }: { item: ListItem; cutoff: number }): ReactElement {
  const { source, line, bis, lowMc, disagreements, labelled, steps, skipped, question } = item;
  const bars = barsOf(item, cutoff);
  const count = (icon: string, className: string, title: string, text: string | number): ReactElement => (
    <span className={`entry-count ${className}`} title={title}>
      <Icon name={icon} />
      {text}
    </span>
  );
  return (
    <>
      <div className="entry-line">
        <span className="ellipsis" title={source}>
          {source}
        </span>
        <span className="spacer">#{line}</span>
        {bis !== undefined && <span title="BIS">{bis.toFixed(3)}</span>}
      </div>
      <div className="entry-line">
        {bars ? <Sparkline bars={bars} /> : <span className="entry-count">{plural(steps, 'step')}</span>}
        <span className="spacer" />
        {!!lowMc && count('warning', 'tone-warning', 'Low-MC positives', lowMc)}
        {!!disagreements &&
          count('git-compare', 'tone-model', 'Steps where the model disagrees with MC', disagreements)}
        {skipped && count('debug-step-over', '', 'You skipped it', 'skipped')}
        {labelled > 0 &&
          count(
            labelled === steps ? 'pass-filled' : 'check',
            'tone-positive',
            'Steps that you have labelled',
            `${labelled}/${steps}`,
          )}
      </div>
      <div className="entry-question ellipsis">{question}</div>
    </>
  );
});

interface RolloutListProps {
  list: ListState;
  position: number;
  cutoff: number;
  onPick: (position: number) => void;
}

function ListPage({
  page,
  from,
  to,
  list,
  position,
  cutoff,
  onPick,
}: RolloutListProps & { page: number; from: number; to: number }): ReactElement {
  const start = page * pageSize;
  const { data } = useQuery({
    queryKey: ['list.page', list.token, page],
    queryFn: () => call('list.page', { start, count: pageSize }),
    meta: { topics: ['labels', 'scores'] },
    placeholderData: (previous) => previous,
    gcTime: 5000,
  });
  const first = Math.max(from, start);
  return (
    <>
      {Array.from({ length: Math.min(to, start + pageSize) - first }, (_, offset) => {
        const at = first + offset;
        const item = data?.at(at - start);
        return (
          <div
            key={at}
            className="entry"
            style={{ height: rowHeight }}
            role="option"
            aria-selected={at === position}
            aria-posinset={at + 1}
            aria-setsize={list.count}
            onClick={() => onPick(at)}
          >
            {item ? <Entry item={item} cutoff={cutoff} /> : '…'}
          </div>
        );
      })}
    </>
  );
}

export const RolloutList = memo(function RolloutList(props: RolloutListProps): ReactElement {
  return (
    <VirtualList
      label="Rollouts"
      className="rollout-list"
      count={props.list.count}
      rowHeight={rowHeight}
      current={props.position}
    >
      {(from, count) => {
        const firstPage = Math.floor(from / pageSize);
        const pages = Math.ceil((from + count) / pageSize) - firstPage;
        return Array.from({ length: pages }, (_, offset) => (
          <ListPage
            key={firstPage + offset}
            page={firstPage + offset}
            from={from}
            to={from + count}
            {...props}
          />
        ));
      }}
    </VirtualList>
  );
});
