import { useEffect, useState, type ReactElement } from 'react';
import { call } from '../../host/client';
import { useView } from '../../host/view-context';
import { QueueView } from './queue-view';
import { QueueStart } from './queue-start';
import './review.css';

/** The queue that was last worked on and is not done, which is where the tab opens by itself. */
function useQueueInHand(wanted: boolean): { queue?: string } | undefined {
  const [found, setFound] = useState<{ queue?: string }>();
  useEffect(() => {
    if (!wanted) return undefined;
    const controller = new AbortController();
    void call('review.queues', {}, { signal: controller.signal }).then(
      (queues) => {
        const latest = queues.sort((a, b) => a.lastActive.localeCompare(b.lastActive)).at(-1);
        setFound({ queue: latest?.next === undefined ? undefined : latest.id });
      },
      // The start page asks again, and shows the cause.
      () => setFound({}),
    );
    return () => controller.abort();
  }, [wanted]);
  return found;
}

/** The argument is `{ queue }` for a queue, and `{}` for the start page. */
export default function ReviewTab({ argument }: { argument?: unknown }): ReactElement | null {
  const { show } = useView();
  const inHand = useQueueInHand(argument === undefined);
  const target: { queue?: string } | undefined = argument ?? inHand;
  const open = (queue?: string): void => show({ tab: 'review', argument: { queue } });
  if (!target) return null;
  return target.queue === undefined ? (
    <QueueStart onOpen={open} />
  ) : (
    <QueueView key={target.queue} queue={target.queue} onLeave={() => open()} />
  );
}
