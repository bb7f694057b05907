import { useCallback, useEffect, useRef, useState, type ReactElement } from 'react';
import type { ViewPosition } from '../../extension/protocol/calls/browse';
import type { Notice } from '../../extension/protocol/notices';
import { announceReady, call, onNotice } from '../host/client';
import { queryClient, useCall } from '../host/queries';
import { Banner, Boundary } from '../ui/layout';
import { Opening } from './dataset-status';
import { Shell } from './shell';

type Start = ViewPosition & { argument?: unknown };
const beginning: Start = { tab: 'rollouts', filter: '', sort: 'file' };

function withTarget(start: Start, notice: Notice): Start {
  if (notice.kind !== 'show') return start;
  const { tab, argument, filter, sort } = notice.target;
  const moved = filter !== undefined || sort !== undefined;
  return {
    ...(moved ? beginning : start),
    tab: tab ?? (moved ? beginning.tab : start.tab),
    argument,
    filter: filter ?? start.filter,
    sort: sort ?? start.sort,
  };
}

export function App(): ReactElement | null {
  const { data: summary, error } = useCall(
    'dataset.summary',
    {},
    { topics: ['indexing', 'labels', 'scores', 'content', 'hints'] },
  );
  const position = useRef(beginning);
  const [ready, setReady] = useState(false);
  const [blind, setBlind] = useState<boolean>();
  const onPosition = useCallback((latest: ViewPosition) => void (position.current = latest), []);

  useEffect(() => {
    const arriving: Notice[] = [];
    let take = (notice: Notice): void => void arriving.push(notice);
    void Promise.all([announceReady(), call('view.position', {}).catch(() => undefined)]).then(
      ([waiting, remembered]) => {
        position.current = [...waiting, ...arriving].reduce(withTarget, remembered ?? beginning);
        // A command may name its tab while the first rows are still being indexed.
        take = (notice) => void (position.current = withTarget(position.current, notice));
        // What changed before the host knew that the page listens was not announced.
        void queryClient.resetQueries().then(() => setReady(true));
      },
    );
    return onNotice((notice) => take(notice));
  }, []);

  useEffect(() => {
    if (!summary || summary.blind === blind) return;
    if (blind !== undefined) {
      // Nothing that was fetched with open eyes may stay, and a filter or an order can give scores away too.
      queryClient.removeQueries({
        predicate: ({ queryKey }) => queryKey[0] !== 'dataset.summary' && queryKey[0] !== 'rollout.image',
      });
      if (summary.blind)
        position.current = { ...position.current, filter: beginning.filter, sort: beginning.sort };
    }
    setBlind(summary.blind);
  }, [summary, blind]);

  if (error) return <Banner kind="error">{error.message}</Banner>;
  if (!ready || !summary || summary.blind !== blind) return null;
  if (summary.rollouts === 0) {
    return (
      <main>
        <Opening summary={summary} />
      </main>
    );
  }
  return (
    <Boundary>
      <Shell summary={summary} start={position.current} onPosition={onPosition} />
    </Boundary>
  );
}
