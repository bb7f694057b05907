import MarkdownIt from 'markdown-it';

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
const linesOnly = new MarkdownIt('zero', { breaks: true }).enable('newline');

export type Token = ReturnType<typeof markdown.parse>[number];

/** Characters that are more often a solution's own than Markdown's, and the private-use ones that stand in for them. */
const shielded: [character: string, where: RegExp, standIn: string][] = [
  ['*', /(?<=[\w)])\*(?=[\w(])|(?<=[\d)]\*?)\*(?=\*?[\d(])|(?<=[\d)] )\*(?=[\d(])/g, '\uE002'],
  // TeX's \, and \! are no escapes.
  ['\\', /\\(?![*$#|`%])/g, '\uE003'],
  ['_', /_/g, '\uE004'],
  ['#', /(?<![#\\])#(?!#)/g, '\uE005'],
];

/** Restores the shielded characters, and gives each list item its marker as its content. */
function restore(token: Token): void {
  if (token.type === 'fence' && token.info.trim()) token.content = `${token.info}\n${token.content}`;
  token.content = shielded.reduce((text, [own, , standIn]) => text.replaceAll(standIn, own), token.content);
  if (token.type === 'list_item_open') token.content = token.markup === '*' ? '•' : token.info + token.markup;
  token.children?.forEach(restore);
}

function textOf(tokens: Token[]): string {
  return tokens.map(({ children, content }) => (children ? textOf(children) : content)).join('');
}

/** All but the marks of emphasis, code and tables. */
function substanceOf(text: string): string {
  return text.replace(/[\s*•`|\\]/g, '');
}

/** A heading's ##, a divider, or the rule under a table's head. */
const frames = /^[ \t]*#{2,6}(?= )|^[ \t|:-]{3,}$/gm;

/**
 * Markdown drops some text, such as a table's extra cells. Where it would, the text is
 * only broken into lines.
 */
export function parseMarkdown(text: string): Token[] {
  const tokens = markdown.parse(
    shielded.reduce((masked, [, where, standIn]) => masked.replace(where, standIn), text),
    {},
  );
  tokens.forEach(restore);
  const shown = substanceOf(textOf(tokens));
  const keepsAll = [text, text.replace(frames, '')].some((source) => substanceOf(source) === shown);
  return keepsAll ? tokens : linesOnly.parse(text, {});
}
