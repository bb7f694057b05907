import { useCallback, useEffect, useRef, useState } from 'react';
import type { LabellingController } from '../inspector/labelling-controller';
import type { ListRequest } from './use-list';

interface ListChanges {
  setFilter: (filter: string) => void;
  setSort: (sort: string) => void;
  refresh: () => void;
  /** Set after a jump from a link, as to the siblings. It returns to the very rollout that the jump left. */
  goBack?: () => void;
}

function placeOf({ state: { view, step } }: LabellingController): ListRequest['at'] {
  return view && { rollout: { id: view.id, row: view.row }, step };
}

/** What the list's own controls do to its request. */
export function useListChanges(
  request: ListRequest,
  onRequest: (request: ListRequest) => void,
  controller: LabellingController,
): ListChanges {
  const [wayBack, setWayBack] = useState<ListRequest>();
  const own = useRef(request);
  const previous = useRef(request);
  useEffect(() => {
    setWayBack(request === own.current ? undefined : { ...previous.current, at: placeOf(controller) });
    previous.current = request;
  }, [request, controller]);

  const change = useCallback(
    (changes: Partial<ListRequest>): void => {
      own.current = { ...request, at: undefined, ...changes, edition: request.edition + 1 };
      onRequest(own.current);
    },
    [request, onRequest],
  );
  return {
    // The filter box waits for a pause in typing, which a new function would start again.
    setFilter: useCallback(
      (filter) => change({ filter, at: filter.trim() === '' ? placeOf(controller) : undefined }),
      [change, controller],
    ),
    setSort: (sort) => change({ sort }),
    refresh: () => change({ at: placeOf(controller) }),
    goBack: wayBack && (() => change(wayBack)),
  };
}
