import { useEffect, useMemo, useState } from 'react';
import { messageOf } from '../../../extension/domain/errors';
import type { DeskName, DeskStop } from '../../../extension/protocol/calls/evalset';
import { call } from '../../host/client';
import type { LabellingController, LabellingState } from '../inspector/labelling-controller';
import type { Place, ItemSource } from '../inspector/item-source';
import { useLabelling } from '../inspector/use-labelling';

export interface SetDesk {
  desk: LabellingController;
  state: LabellingState;
  /** Undefined until they are loaded. New ones join at the end, and none goes while the desk is open. */
  stops?: DeskStop[];
  error?: string;
  guidelineOpen: boolean;
  showGuideline: (open: boolean) => void;
}

/** The first waiting step after `from`, round to the start. */
async function nextWaiting(
  name: DeskName,
  stops: DeskStop[],
  from: Required<Place>,
): Promise<Place | undefined> {
  const todo = await call('evalset.todo', { desk: name });
  const waiting = stops.flatMap((stop, position) =>
    (todo[stop.row] ?? []).filter((step) => step === (stop.step ?? step)).map((step) => ({ position, step })),
  );
  const isAhead = ({ position, step }: Required<Place>): boolean =>
    position > from.position || (position === from.position && step > from.step);
  return waiting.find(isAhead) ?? waiting.at(0);
}

function routeOf(name: DeskName, stops: DeskStop[], showGuideline: (open: boolean) => void): ItemSource {
  return {
    advance: stops.at(0)?.step === undefined ? 'step' : 'item',
    queue: name.kind,
    async load(position) {
      const stop = stops.at(position);
      if (!stop) return undefined;
      const view = await call('evalset.view', { desk: name, row: stop.row });
      return { view, matched: stop.step === undefined ? [] : [stop.step] };
    },
    locate(rollout, step) {
      const exact = stops.findIndex((stop) => stop.id === rollout && stop.step === step);
      const position = exact >= 0 ? exact : stops.findIndex((stop) => stop.id === rollout);
      return Promise.resolve(position < 0 ? undefined : position);
    },
    seek: (to, from) => (to === 'unlabelled' ? nextWaiting(name, stops, from) : Promise.resolve(undefined)),
    save: (view, edits) => call('evalset.edit', { desk: name, rollout: view.id, edits }),
    revert: (direction) => call('evalset.revert', { desk: name, direction }),
    refresh: (view) => call('evalset.view', { desk: name, row: view.row }),
    onAction: (action) => action === 'guideline' && showGuideline(true),
  };
}

/** A desk of an eval set. It begins at `row`, else at the first step that waits. `name` must not change. */
export function useSetDesk(name: DeskName, row?: number, revision?: string): SetDesk {
  const [{ stops, start, error }, setLoaded] = useState<{
    stops?: DeskStop[];
    start?: Place;
    error?: string;
  }>({});
  const [guidelineOpen, showGuideline] = useState(false);
  const route = useMemo(() => routeOf(name, stops ?? [], showGuideline), [name, stops]);
  const [desk, state] = useLabelling(route);

  useEffect(() => {
    const load = async (): Promise<void> => {
      const stops = await call('evalset.stops', { desk: name });
      const start =
        row === undefined
          ? await nextWaiting(name, stops, { position: -1, step: 0 })
          : { position: stops.findIndex((stop) => stop.row === row) };
      setLoaded({ stops, start: start ?? { position: 0 } });
    };
    load().catch((cause: unknown) => setLoaded({ error: messageOf(cause) }));
  }, [name, row]);
  // Votes that arrive may put more steps in dispute.
  const grows = !!stops && (name.kind === 'disputed' || name.kind === 'open');
  useEffect(() => {
    if (!grows) return;
    const keyOf = ({ row, step }: DeskStop): string => `${row}.${step}`;
    const add = (fresh: DeskStop[]): void =>
      setLoaded((loaded) => {
        const { stops: known = [] } = loaded;
        const keys = new Set(known.map(keyOf));
        const added = fresh.filter((stop) => !keys.has(keyOf(stop)));
        if (added.length === 0) return loaded;
        return { stops: [...known, ...added], start: known.length > 0 ? loaded.start : { position: 0 } };
      });
    call('evalset.stops', { desk: name }).then(add, (cause: unknown) =>
      setLoaded((loaded) => ({ ...loaded, error: messageOf(cause) })),
    );
  }, [name, grows, revision]);
  useEffect(() => start && desk.goTo(start.position, start.step), [desk, start]);

  return { desk, state, stops, error, guidelineOpen, showGuideline };
}
