import { useEffect, useState, useSyncExternalStore } from 'react';
import type { KeyAction } from '../../../extension/domain/keys';
import { onNotice } from '../../host/client';
import { useView } from '../../host/view-context';
import { LabellingController, type LabellingState } from './labelling-controller';
import { keyNames } from './key-names';
import type { ItemSource } from './item-source';

const repeatable: KeyAction[] = ['nextStep', 'previousStep', 'nextRollout', 'previousRollout'];

// A dialog that closes may hand the focus back to a page that is now behind another editor.
let visible = true;
onNotice((notice) => notice.kind === 'visibility' && (visible = notice.visible));

/** Fields take every key. Tab bars and sliders take the arrows. */
function belongsToControl(event: KeyboardEvent): boolean {
  const target = event.composedPath()[0];
  if (!(target instanceof Element)) return false;
  if (target.matches('input:not([type=range], [type=checkbox]), textarea')) return true;
  return event.key.startsWith('Arrow') && target.matches('select, [role=tab], [type=range]');
}

/** A controller on a source, with the labelling keys attached while it is `active`. Call `controller.goTo` to begin. */
export function useLabelling(source: ItemSource, active = true): [LabellingController, LabellingState] {
  const [controller] = useState(() => new LabellingController(source));
  const { keys } = useView().summary;
  useEffect(() => void (controller.source = source));

  useEffect(() => {
    if (!active) return undefined;
    const actions = new Map(
      Object.entries(keys).flatMap(([action, names]) => names.map((name) => [name, action as KeyAction])),
    );
    const press = (event: KeyboardEvent): void => {
      if (!visible || event.isComposing || belongsToControl(event)) return;
      const action = keyNames(event)
        .map((name) => actions.get(name))
        .find(Boolean);
      const { prompt } = controller.state;
      if (!action || (prompt && action !== prompt) || document.querySelector('dialog:modal:not(.key-help)'))
        return;
      // VS Code acts on any key that goes on to the window.
      event.preventDefault();
      event.stopPropagation();
      // A held key must not label steps that nobody has read.
      if (!event.repeat || repeatable.includes(action)) controller.act(action);
    };
    document.addEventListener('keydown', press);
    void controller.refresh();
    const stop = onNotice((notice) => {
      if (notice.kind === 'changed' && ['dataset', 'labels', 'scores'].includes(notice.topic))
        void controller.refresh();
    });
    return () => {
      document.removeEventListener('keydown', press);
      stop();
    };
  }, [controller, keys, active]);

  return [controller, useSyncExternalStore(controller.store.subscribe, controller.store.read)];
}
