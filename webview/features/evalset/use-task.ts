import { useEffect, useMemo, useState } from 'react';
import { messageOf } from '../../../extension/domain/errors';
import type { TaskName, TaskItem } from '../../../extension/protocol/calls/evalset';
import { call } from '../../host/client';
import type { LabellingController, LabellingState } from '../inspector/labelling-controller';
import type { Place, ItemSource } from '../inspector/item-source';
import { useLabelling } from '../inspector/use-labelling';

export interface OpenTask {
  controller: LabellingController;
  state: LabellingState;
  /** Undefined until they are loaded. New ones join at the end, and none goes while the task is open. */
  items?: TaskItem[];
  error?: string;
  guidelineOpen: boolean;
  showGuideline: (open: boolean) => void;
}

/** The first waiting step after `from`, round to the start. */
async function nextWaiting(
  name: TaskName,
  items: TaskItem[],
  from: Required<Place>,
): Promise<Place | undefined> {
  const todo = await call('evalset.todo', { task: name });
  const waiting = items.flatMap((item, position) =>
    (todo[item.row] ?? []).filter((step) => step === (item.step ?? step)).map((step) => ({ position, step })),
  );
  const isAhead = ({ position, step }: Required<Place>): boolean =>
    position > from.position || (position === from.position && step > from.step);
  return waiting.find(isAhead) ?? waiting.at(0);
}

function sourceOf(name: TaskName, items: TaskItem[], showGuideline: (open: boolean) => void): ItemSource {
  return {
    advance: items.at(0)?.step === undefined ? 'step' : 'item',
    queue: name.kind,
    async load(position) {
      const item = items.at(position);
      if (!item) return undefined;
      const view = await call('evalset.view', { task: name, row: item.row });
      return { view, matched: item.step === undefined ? [] : [item.step] };
    },
    locate(rollout, step) {
      const exact = items.findIndex((item) => item.id === rollout && item.step === step);
      const position = exact >= 0 ? exact : items.findIndex((item) => item.id === rollout);
      return Promise.resolve(position < 0 ? undefined : position);
    },
    seek: (to, from) => (to === 'unlabelled' ? nextWaiting(name, items, from) : Promise.resolve(undefined)),
    save: (view, edits) => call('evalset.edit', { task: name, rollout: view.id, edits }),
    revert: (direction) => call('evalset.revert', { task: name, direction }),
    refresh: (view) => call('evalset.view', { task: name, row: view.row }),
    onAction: (action) => action === 'guideline' && showGuideline(true),
  };
}

/** A task of an eval set. It begins at `row`, else at the first step that waits. `name` must not change. */
export function useTask(name: TaskName, row?: number, revision?: string): OpenTask {
  const [{ items, start, error }, setLoaded] = useState<{
    items?: TaskItem[];
    start?: Place;
    error?: string;
  }>({});
  const [guidelineOpen, showGuideline] = useState(false);
  const source = useMemo(() => sourceOf(name, items ?? [], showGuideline), [name, items]);
  const [controller, state] = useLabelling(source);

  useEffect(() => {
    const load = async (): Promise<void> => {
      const items = await call('evalset.items', { task: name });
      const start =
        row === undefined
          ? await nextWaiting(name, items, { position: -1, step: 0 })
          : { position: items.findIndex((item) => item.row === row) };
      setLoaded({ items, start: start ?? { position: 0 } });
    };
    load().catch((cause: unknown) => setLoaded({ error: messageOf(cause) }));
  }, [name, row]);
  // Votes that arrive may put more steps in dispute.
  const grows = !!items && (name.kind === 'disputed' || name.kind === 'open');
  useEffect(() => {
    if (!grows) return;
    const keyOf = ({ row, step }: TaskItem): string => `${row}.${step}`;
    const add = (fresh: TaskItem[]): void =>
      setLoaded((loaded) => {
        const { items: known = [] } = loaded;
        const keys = new Set(known.map(keyOf));
        const added = fresh.filter((item) => !keys.has(keyOf(item)));
        if (added.length === 0) return loaded;
        return { items: [...known, ...added], start: known.length > 0 ? loaded.start : { position: 0 } };
      });
    call('evalset.items', { task: name }).then(add, (cause: unknown) =>
      setLoaded((loaded) => ({ ...loaded, error: messageOf(cause) })),
    );
  }, [name, grows, revision]);
  useEffect(() => start && controller.goTo(start.position, start.step), [controller, start]);

  return { controller, state, items, error, guidelineOpen, showGuideline };
}
