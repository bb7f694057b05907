import { createElement, memo, type ReactElement, type ReactNode } from 'react';
import { parseMarkdown, type Token } from './markdown';
import { Maths } from './maths';
import { findMaths } from './maths-spans';
import './rich-text.css';

const maxLength = 50_000;
const maxFormulas = 500;
/** Private-use characters stand in for formulas while Markdown is read. */
const [open, close] = ['\uE000', '\uE001'];
const standIns = new RegExp(`${open}(\\d+)${close}`);
const allStandIns = new RegExp(standIns, 'g');

function draw(text: string): ReactNode[] | undefined {
  const spans = findMaths(text);
  if (spans.length > maxFormulas) return undefined;
  const sources = spans.map(({ start, end }) => text.slice(start, end));
  const prose = [0, ...spans.map(({ end }) => end)].map((from, index) =>
    text.slice(from, spans.at(index)?.start),
  );
  const masked = prose.reduce((joined, piece, index) => `${joined}${open}${index - 1}${close}${piece}`);

  const literal = (content: string): string =>
    content.replace(allStandIns, (_, index: string) => sources[Number(index)]);
  const withMaths = (content: string): ReactNode[] =>
    content
      .split(standIns)
      .map((piece, at) =>
        at % 2 === 0
          ? literal(piece)
          : createElement(Maths, { ...spans[Number(piece)], source: sources[Number(piece)] }),
      );

  function nodesOf(tokens: Token[]): ReactNode[] {
    const stack: { token?: Token; children: ReactNode[] }[] = [{ children: [] }];
    const add = (...nodes: ReactNode[]): number => stack[stack.length - 1].children.push(...nodes);
    for (const token of tokens) {
      if (token.hidden) continue;
      if (token.nesting === 1) stack.push({ token, children: [] });
      else if (token.nesting === -1) {
        const { token: opening, children } = stack.pop() ?? { children: [] };
        // A list's markers are text, as written: a browser would renumber them, and make a minus a bullet.
        const marker = opening?.tag === 'li' && <span className="marker">{opening.content}</span>;
        const heading = /^h\d$/.test(token.tag);
        add(
          createElement(
            heading ? 'p' : token.tag,
            { className: heading ? 'heading' : undefined },
            ...(marker ? [marker, createElement('div', {}, ...children)] : children),
          ),
        );
      } else if (token.children) add(...nodesOf(token.children));
      else if (token.type === 'fence') add(<pre>{literal(token.content)}</pre>);
      else if (token.type === 'code_inline') add(<code>{literal(token.content)}</code>);
      else if (token.tag) add(createElement(token.tag));
      else add(...withMaths(token.content));
    }
    return stack[0].children;
  }
  return nodesOf(parseMarkdown(masked));
}

/** Markdown and maths from a data set. It is built from elements, never from HTML, so tags stay text. */
export const RichText = memo(function RichText({ text, raw }: { text: string; raw?: boolean }): ReactElement {
  const plain = raw || text.length > maxLength || /[\uE000-\uE005]/.test(text);
  const nodes = plain ? undefined : draw(text);
  return nodes ? (
    createElement('div', { className: 'rich-text' }, ...nodes)
  ) : (
    <div className="rich-text raw">{text}</div>
  );
});
