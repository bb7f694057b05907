import type { ReactElement } from 'react';
import { keyActions, type KeyAction } from '../../../extension/domain/keys';
import { plural } from '../../../extension/domain/wording';
import { runCommand } from '../../host/client';
import { useView } from '../../host/view-context';
import { Icon, LinkButton } from '../../ui/controls';
import { Dialog } from '../../ui/dialog';
import type { LabellingController, LabellingState } from './labelling-controller';
import { keyTitle } from './key-names';
import { useUnsaved } from './outbox';
import './key-bar.css';

const inBar: [KeyAction, string][] = [
  ['positive', 'positive'],
  ['neutral', 'neutral'],
  ['negative', 'negative'],
  ['nextStep', 'step'],
  ['nextRollout', 'next'],
  ['skip', 'skip'],
  ['undo', 'undo'],
  ['help', 'all keys'],
];

function KeyHelp({ controller }: { controller: LabellingController }): ReactElement {
  const { keys } = useView().summary;
  const run = (action: KeyAction): void => {
    controller.closePrompt();
    if (action !== 'help') controller.act(action);
  };
  const actions = (Object.keys(keyActions) as KeyAction[]).filter(
    (action) => action !== 'guideline' || controller.source.queue !== undefined,
  );
  return (
    <Dialog title="Keys" className="key-help" onClose={() => controller.closePrompt()}>
      <div className="key-list">
        {actions.map((action) => (
          <button key={action} type="button" onClick={() => run(action)}>
            <span>{keyActions[action].title}</span>
            {keys[action].slice(0, 2).map((key) => (
              <kbd key={key}>{keyTitle(key)}</kbd>
            ))}
          </button>
        ))}
      </div>
      <p className="muted">
        Positive is correct, negative is wrong, and neutral holds no reasoning or adds nothing. Click a line
        to do it. <LinkButton onClick={() => runCommand('remapKeys')}>Change the keys…</LinkButton>
      </p>
    </Dialog>
  );
}

function SaveStatus({ saved }: LabellingState): ReactElement | null {
  const unsaved = useUnsaved();
  if (unsaved.some((entry) => entry.cause))
    return (
      <>
        <Icon name="error" /> Not saved
      </>
    );
  if (unsaved.length > 0) return <>Saving…</>;
  return saved ? (
    <>
      <Icon name="check" /> Saved
    </>
  ) : null;
}

function Remark({ notice, ignoredKeys }: LabellingState): ReactElement | null {
  if (ignoredKeys === 0) return notice ? <span>{notice}</span> : null;
  return (
    <span className="tone-warning">
      <Icon name="warning" /> {notice} Ignored {plural(ignoredKeys, 'key')} typed before the step could be
      read.
    </span>
  );
}

export function KeyBar({
  controller,
  state,
}: {
  controller: LabellingController;
  state: LabellingState;
}): ReactElement {
  const { keys } = useView().summary;
  return (
    <div className="key-bar">
      <span className="key-hints">
        {inBar
          .filter(([action]) => action !== (controller.source.oneStep ? 'nextStep' : 'skip'))
          .map(([action, title]) => (
            <button
              key={action}
              type="button"
              className={`hint-${action}`}
              title={keyActions[action].title}
              onClick={() => controller.act(action)}
            >
              {keys[action].length > 0 && <kbd>{keyTitle(keys[action][0])}</kbd>} {title}
            </button>
          ))}
      </span>
      <span className="key-remark" role="status">
        <Remark {...state} />
      </span>
      <span className="save-status">
        <SaveStatus {...state} />
      </span>
      {state.prompt === 'help' && <KeyHelp controller={controller} />}
    </div>
  );
}
