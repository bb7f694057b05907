import MarkdownIt from 'markdown-it';
import { createElement, memo, type ReactElement, type ReactNode } from 'react';
import { Maths } from './maths';
import { findMaths } from './maths-spans';
import './rich-text.css';

// Whatever would hide, reword or fetch a part of the text is off: an annotator must see all that the model wrote.
const markdown = new MarkdownIt({ html: false, breaks: true }).disable([
  'link',
  'image',
  'autolink',
  'reference',
  'entity',
  'code',
  'lheading',
  'strikethrough',
  'blockquote',
]);
type Token = ReturnType<typeof markdown.parse>[number];

/** An answer such as "42." or "- 5" is no list. */
const bareNumber = /^\s*(?:[-+] ?)?\d+(?:\.\d+)?[.)]?\s*$/;
const maxLength = 50_000;
const maxFormulas = 500;
/** Private-use characters stand in for formulas, and for a multiplication's star, while Markdown is read. */
const [open, close, star] = ['\uE000', '\uE001', '\uE002'];
const standIns = new RegExp(`${open}(\\d+)${close}`);
const allStandIns = new RegExp(standIns, 'g');

function draw(text: string): ReactNode[] | undefined {
  const spans = findMaths(text);
  if (spans.length > maxFormulas) return undefined;
  const sources = spans.map(({ start, end }) => text.slice(start, end));
  const prose = [0, ...spans.map(({ end }) => end)].map((from, index) =>
    text.slice(from, spans.at(index)?.start),
  );
  const masked = prose
    .reduce((joined, piece, index) => `${joined}${open}${index - 1}${close}${piece}`)
    .replace(/(?<=[\w)])\*(?=[\w(])|(?<=[\d)]\*?)\*(?=\*?[\d(])/g, star);

  const literal = (content: string): string =>
    content.replaceAll(star, '*').replace(allStandIns, (_, index: string) => sources[Number(index)]);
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
        const heading = /^h\d$/.test(token.tag);
        add(
          createElement(
            heading ? 'p' : token.tag,
            { className: heading ? 'heading' : undefined, start: opening?.attrGet('start') ?? undefined },
            ...children,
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
  return nodesOf(markdown.parse(masked, {}));
}

/** Markdown and maths from a data set. It is built from elements, never from HTML, so tags stay text. */
export const RichText = memo(function RichText({ text, raw }: { text: string; raw?: boolean }): ReactElement {
  const plain =
    raw || text.length > maxLength || [open, close, star].some((standIn) => text.includes(standIn));
  const nodes = plain ? undefined : bareNumber.test(text) ? [<p>{text}</p>] : draw(text);
  return nodes ? (
    createElement('div', { className: 'rich-text' }, ...nodes)
  ) : (
    <div className="rich-text raw">{text}</div>
  );
});
