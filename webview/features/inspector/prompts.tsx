import { useEffect, useRef, useState, type KeyboardEvent, type ReactElement } from 'react';
import { maxNoteLength } from '../../../extension/domain/marks';
import { IconButton, LinkButton } from '../../ui/controls';

interface TextPromptProps {
  label: string;
  initial?: string;
  /** One click gives one of these as the answer. */
  suggestions?: string[];
  onDone: (text: string) => void;
  onCancel: () => void;
  /** Gets a changed text if the prompt goes without Save or Cancel, as it does at a click elsewhere. */
  onLeave?: (text: string) => void;
}

export function TextPrompt({
  label,
  initial = '',
  suggestions,
  onLeave,
  ...ends
}: TextPromptProps): ReactElement {
  const [text, setText] = useState(initial);
  const leave = useRef<() => void>();
  useEffect(() => () => leave.current?.(), []);
  const type = (typed: string): void => {
    setText(typed);
    leave.current = typed.trim() === initial ? undefined : () => onLeave?.(typed.trim());
  };
  const onDone = (answer: string): void => {
    leave.current = undefined;
    ends.onDone(answer);
  };
  const onCancel = (): void => {
    leave.current = undefined;
    ends.onCancel();
  };
  const press = (event: KeyboardEvent): void => {
    if (event.nativeEvent.isComposing) return;
    if (event.key === 'Escape') onCancel();
    else if (event.key === 'Enter' && event.target instanceof HTMLInputElement) onDone(text.trim());
  };
  return (
    <div className="prompt" onKeyDown={press}>
      <input
        autoFocus
        aria-label={label}
        placeholder={`${label}. Enter saves, Escape cancels.`}
        maxLength={maxNoteLength}
        value={text}
        onChange={({ target }) => type(target.value)}
      />
      <IconButton icon="check" label="Save" onClick={() => onDone(text.trim())} />
      <IconButton icon="close" label="Cancel" onClick={onCancel} />
      {suggestions && (
        <span className="prompt-suggestions">
          {suggestions.map((suggestion) => (
            <LinkButton key={suggestion} onClick={() => onDone(suggestion)}>
              {suggestion}
            </LinkButton>
          ))}
        </span>
      )}
    </div>
  );
}

interface ChoicePromptProps<Value> {
  label: string;
  /** Each is chosen by its key. */
  choices: { key: string; title: string; value: Value }[];
  onDone: (value: Value) => void;
  onCancel: () => void;
}

export function ChoicePrompt<Value>({
  label,
  choices,
  onDone,
  onCancel,
}: ChoicePromptProps<Value>): ReactElement {
  const group = useRef<HTMLDivElement>(null);
  useEffect(() => group.current?.focus(), []);
  const press = (event: KeyboardEvent): void => {
    const choice = choices.find(({ key }) => key === event.key);
    if (!choice && event.key !== 'Escape') return;
    // The same digits label steps.
    event.stopPropagation();
    if (choice) onDone(choice.value);
    else onCancel();
  };
  return (
    <div
      ref={group}
      className="prompt choices"
      role="group"
      aria-label={label}
      tabIndex={-1}
      onKeyDown={press}
    >
      <span className="muted">{label}:</span>
      {choices.map(({ key, title, value }) => (
        <button key={key} type="button" onClick={() => onDone(value)}>
          <kbd>{key}</kbd> {title}
        </button>
      ))}
      <IconButton icon="close" label="Cancel" onClick={onCancel} />
    </div>
  );
}
