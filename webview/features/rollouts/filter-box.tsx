import { forwardRef, useEffect, useState, type KeyboardEvent } from 'react';
import { maxFilterLength } from '../../../extension/domain/filter-syntax';
import type { FilterHint } from '../../../extension/protocol/views';
import { IconButton } from '../../ui/controls';

const pauseMilliseconds = 350;

/** The hints for the word that ends `before`, with where that word starts. */
function completionsOf(before: string, hints: FilterHint[]): { from: number; options: FilterHint[] } {
  const word = /[^\s(]*$/.exec(before)?.[0].replace(/^-/, '').toLowerCase() ?? '';
  const insideQuotes = before.split('"').length % 2 === 0;
  const [field, value] = word.includes(':') ? word.split(/(?<=:)/, 2) : ['', word];
  const options = hints.filter(
    ({ text }) =>
      text.toLowerCase().startsWith(field) && text.toLowerCase().includes(value ?? '', field.length),
  );
  const finished = options.some(({ text }) => text.toLowerCase() === word);
  return { from: before.length - word.length, options: insideQuotes || finished ? [] : options.slice(0, 60) };
}

interface FilterBoxProps {
  value: string;
  hints: FilterHint[];
  invalid: boolean;
  onChange: (filter: string) => void;
}

export const FilterBox = forwardRef<HTMLInputElement, FilterBoxProps>(function FilterBox(
  { value, hints, invalid, onChange },
  ref,
) {
  const [draft, setDraft] = useState<{ text: string; caret: number }>();
  const [highlighted, setHighlighted] = useState(-1);
  const text = draft?.text ?? value;
  const { from, options } = draft
    ? completionsOf(text.slice(0, draft.caret), hints)
    : { from: 0, options: [] };
  // Half a term is not searched for while completion still has something to offer.
  const midWord = options.length > 0 && from < (draft?.caret ?? 0);

  useEffect(() => {
    if (text === value || midWord) return undefined;
    const timer = setTimeout(() => onChange(text), pauseMilliseconds);
    return () => clearTimeout(timer);
  }, [text, value, midWord, onChange]);

  const type = (typed: string, caret: number): void => {
    setDraft({ text: typed, caret });
    setHighlighted(-1);
  };
  const accept = (hint: FilterHint): void => {
    const head = `${text.slice(0, from)}${hint.text} `;
    type(head + text.slice(draft?.caret).trimStart(), head.length);
  };
  const press = (event: KeyboardEvent<HTMLInputElement>): void => {
    if (event.nativeEvent.isComposing) return;
    const move = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (move) setHighlighted(Math.max(-1, Math.min(options.length - 1, highlighted + move)));
    else if (
      (event.key === 'Enter' && highlighted >= 0) ||
      (event.key === 'Tab' && (midWord || highlighted >= 0))
    )
      accept(options[Math.max(0, highlighted)]);
    // Leaving the box applies the filter, and hands the keys back to the steps.
    else if (event.key === 'Enter' || event.key === 'Escape') event.currentTarget.blur();
    else return;
    event.preventDefault();
  };

  return (
    <div className="filter-box">
      <input
        ref={ref}
        role="combobox"
        aria-label="Filter"
        aria-invalid={invalid}
        aria-autocomplete="list"
        aria-expanded={options.length > 0}
        aria-controls="filter-hints"
        aria-activedescendant={highlighted >= 0 ? `filter-hint-${highlighted}` : undefined}
        placeholder={`Filter, such as ${hints.some((hint) => hint.text.startsWith('mc')) ? 'mc<=2/16 ' : ''}steps>3 "some text"`}
        spellCheck={false}
        maxLength={maxFilterLength}
        value={text}
        onFocus={() => type(value, value.length)}
        onChange={({ target }) => type(target.value, target.selectionStart ?? target.value.length)}
        onKeyDown={press}
        onBlur={() => {
          if (text !== value) onChange(text);
          setDraft(undefined);
        }}
      />
      {text !== '' && <IconButton icon="close" label="Clear the filter" onClick={() => onChange('')} />}
      <ul
        id="filter-hints"
        role="listbox"
        tabIndex={-1}
        aria-label="Filter terms"
        hidden={options.length === 0}
        onMouseDown={(event) => event.preventDefault()}
      >
        {options.map((hint, index) => (
          <li
            key={hint.text}
            id={`filter-hint-${index}`}
            role="option"
            aria-selected={index === highlighted}
            ref={index === highlighted ? (item) => item?.scrollIntoView({ block: 'nearest' }) : undefined}
            onClick={() => accept(hint)}
          >
            <code>{hint.text}</code>
            <span className="ellipsis">{hint.help}</span>
          </li>
        ))}
      </ul>
    </div>
  );
});
