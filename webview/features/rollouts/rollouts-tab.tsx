import { useCallback, useEffect, useRef, type ReactElement } from 'react';
import { formatCount } from '../../../extension/domain/wording';
import type { ViewPosition } from '../../../extension/protocol/calls/browse';
import { call, onNotice } from '../../host/client';
import { useView } from '../../host/view-context';
import { Button, IconButton, Select, Spinner } from '../../ui/controls';
import { Banner, Empty } from '../../ui/layout';
import { prefetchImages } from '../inspector/image-pane';
import { Inspector } from '../inspector/inspector';
import type { ItemSource } from '../inspector/item-source';
import { useLabelling } from '../inspector/use-labelling';
import { FilterBox } from './filter-box';
import { ModelControls } from './model-controls';
import { Presets } from './presets';
import { RolloutList } from './rollout-list';
import { useList, type ListRequest } from './use-list';
import { useListChanges } from './use-list-changes';
import './rollouts.css';

/** The next rollout's images are fetched once this one has been drawn. */
const prefetchMilliseconds = 60;

interface RolloutsTabProps {
  active: boolean;
  request: ListRequest;
  onRequest: (request: ListRequest) => void;
  onMove: (place: Pick<ViewPosition, 'rollout' | 'step'>) => void;
}

export function RolloutsTab({ active, request, onRequest, onMove }: RolloutsTabProps): ReactElement {
  const { summary } = useView();
  const { filter, sort, edition } = request;
  const filterBox = useRef<HTMLInputElement>(null);
  const source: ItemSource = {
    advance: 'step',
    load: (position) => call('list.item', { position }),
    locate: async (id) => (await call('list.query', { filter, sort, edition, find: { id } })).position,
    seek: (to, from) => call('list.seek', { to, ...from }),
    onAction: (action) => action === 'filter' && filterBox.current?.focus(),
  };
  const [controller, state] = useLabelling(source, active);
  const list = useList(request, controller);
  useEffect(
    () => onNotice((notice) => notice.kind === 'action' && controller.act(notice.action)),
    [controller],
  );
  const { view, step, position } = state;
  const [id, row] = [view?.id, view?.row];
  useEffect(() => void (id && onMove({ rollout: { id, row }, step })), [id, row, step, onMove]);

  useEffect(() => {
    const fetchNext = (): void =>
      void call('list.item', { position: position + 1, blind: true }).then(
        (item) => item && prefetchImages(item.view),
        () => undefined,
      );
    const timer = setTimeout(fetchNext, prefetchMilliseconds);
    return () => clearTimeout(timer);
  }, [id, position]);

  const { setFilter, setSort, refresh, goBack } = useListChanges(request, onRequest, controller);
  const pick = useCallback((position: number) => controller.goTo(position), [controller]);

  const count = list.state?.count ?? 0;
  const counting = list.pending || !list.state?.complete;
  return (
    <div className="rollouts" hidden={!active}>
      <div className="toolbar">
        {goBack && <IconButton icon="arrow-left" label="Back to the previous filter" onClick={goBack} />}
        <FilterBox
          ref={filterBox}
          value={filter}
          hints={summary.hints}
          invalid={!!list.error}
          onChange={setFilter}
        />
        <Select
          label="Sort"
          value={sort}
          options={summary.sorts.map(({ id, title }) => ({ value: id, label: title }))}
          onChange={(value) => {
            // The arrows go back to the steps.
            (document.activeElement as HTMLElement | null)?.blur();
            setSort(value);
          }}
        />
        <IconButton
          icon="refresh"
          label="Apply the filter again, to take in new labels and scores"
          onClick={refresh}
        />
        <span className="match-count" role="status" aria-busy={counting}>
          {counting && !list.error && <Spinner />}
          {formatCount(count)} of {formatCount(summary.rollouts)}
        </span>
      </div>
      <div className="toolbar presets">
        <Presets filter={filter} onChange={setFilter} />
        <span className="spacer" />
        <ModelControls summary={summary} />
      </div>
      {list.error && list.error !== summary.error && <Banner kind="error">{list.error}</Banner>}
      <div className="browser">
        {list.state && count > 0 && (
          <RolloutList
            list={list.state}
            position={state.position}
            cutoff={summary.lowMcCutoff}
            onPick={pick}
          />
        )}
        <Inspector controller={controller} state={state}>
          {(list.error ?? (list.state?.complete && count === 0)) && (
            <Empty
              icon="filter"
              title={list.error ? 'The filter cannot be applied' : 'No rollout matches this filter'}
            >
              <Button secondary onClick={() => setFilter('')}>
                Clear the Filter
              </Button>
            </Empty>
          )}
        </Inspector>
      </div>
    </div>
  );
}
