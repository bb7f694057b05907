import { useEffect, useRef, useState } from 'react';
import { messageOf } from '../../../extension/domain/errors';
import type { RolloutRef } from '../../../extension/protocol/calls/browse';
import type { ListState } from '../../../extension/protocol/views';
import { call, onNotice } from '../../host/client';
import { queryClient } from '../../host/queries';
import type { LabellingController } from '../inspector/labelling-controller';

export interface ListQuery {
  filter: string;
  sort: string;
  /** Raised to evaluate the same filter again. */
  edition: number;
}

/** A query, and the rollout at which its list should open. */
export interface ListRequest extends ListQuery {
  at?: { rollout: RolloutRef; step?: number };
}

export interface List {
  state?: ListState;
  error?: string;
  pending: boolean;
}

/** Keeps the engine's list in step with the request, and the controller on its rollout while the rows change under it. */
export function useList(request: ListRequest, controller: LabellingController): List {
  const [list, setList] = useState<List>({ pending: true });
  const opened = useRef<ListRequest>();

  useEffect(() => {
    const { at, ...query } = request;
    const abort = new AbortController();
    let turn = Promise.resolve();
    let queued = false;
    let [lastToken, present] = [0, true];

    async function update(): Promise<void> {
      queued = false;
      const following = opened.current === request ? controller.state.view : undefined;
      const find = following ? { id: following.id, row: following.row } : at?.rollout;
      const state = await call('list.query', { ...query, find }, { signal: abort.signal });
      if (abort.signal.aborted) return;
      queryClient.setQueryData(['list.page', state.token, 0], state.firstPage);
      setList({ state, pending: false });
      if (following) {
        if (controller.state.view?.id !== following.id) return;
        if (state.position !== undefined) controller.reposition(following.id, state.position);
        else if (state.gone)
          controller.replace(
            following.id,
            Math.min(controller.state.position + Number(!present), state.count - 1),
          );
        // A rollout that has only left the filter stays on screen, and the next is the one that took its place.
        else if (state.token !== lastToken)
          controller.reposition(
            following.id,
            Math.min(controller.state.position, state.count) - Number(present),
          );
        present = state.position !== undefined || !!state.gone;
      } else if (state.position !== undefined) controller.goTo(state.position, at?.step);
      else if (state.complete || (!at && state.count > 0)) controller.goTo(0);
      else return;
      opened.current = request;
      lastToken = state.token;
    }

    const schedule = (): void => {
      if (queued) return;
      queued = true;
      turn = turn.then(update).catch((error: unknown) => {
        if (!abort.signal.aborted)
          setList((old) => ({ state: old.state, error: messageOf(error), pending: false }));
      });
    };
    setList((old) => ({ state: old.state, pending: true }));
    schedule();
    const stop = onNotice(
      (notice) => notice.kind === 'changed' && ['dataset', 'list'].includes(notice.topic) && schedule(),
    );
    return () => {
      abort.abort();
      stop();
    };
  }, [request, controller]);

  return list;
}
