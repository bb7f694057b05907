export interface MathsSpan {
  start: number;
  end: number;
  tex: string;
  display: boolean;
}

const maxTexLength = 4000;
const closers: Record<string, string> = { $$: '$$', '\\[': '\\]', '\\(': '\\)', $: '$' };

/** Pandoc's rule keeps "$5 and $10" as money. Models also write `$ x $`, with a space on both sides. */
function isDollarMaths(tex: string, following: string): boolean {
  if (/\d/.test(following) || /\n\s*\n/.test(tex) || tex.trim() === '') return false;
  const [opensWide, closesWide] = [/^\s/.test(tex), /\s$/.test(tex)];
  if (!opensWide && !closesWide) return true;
  const looksLikeTex = /\\[a-z]|[\^_]/i.test(tex);
  return opensWide && closesWide
    ? looksLikeTex || !/[a-z]{3}\W+\w/i.test(tex)
    : looksLikeTex && !/^\d[\d.,]*\s+[a-z]{2}/i.test(tex);
}

function closerAt(text: string, from: number, closer: string): number {
  for (let at = from; at < Math.min(text.length, from + maxTexLength); at++) {
    if (text.startsWith(closer, at)) return at;
    if (text[at] === '\\') at++;
  }
  return -1;
}

/** Models often write \boxed{…} with no marks around it. Gives the place after the closing brace, or -1. */
function endOfGroup(text: string, from: number): number {
  for (let at = from, depth = 1; at < Math.min(text.length, from + maxTexLength); at++) {
    if (text[at] === '\\') at++;
    else if (text[at] === '{') depth++;
    else if (text[at] === '}' && --depth === 0) return at + 1;
  }
  return -1;
}

const box = '\\boxed{';

/** Maths mode would run words together. */
function boxedTex(source: string): string {
  const inner = source.slice(box.length, -1);
  return /\w\s+\w/.test(inner) && !/[\\^_]/.test(inner) ? `${box}\\text{${inner}}}` : source;
}

/** Finds maths before Markdown is read, because Markdown would take its backslashes, stars and blank lines. */
export function findMaths(text: string): MathsSpan[] {
  const spans: MathsSpan[] = [];
  const marks = /```[^]*?(?:```|$)|`[^`\n]*`|\\boxed\{|\\[^[(]|(\$\$|\\\[|\\\(|\$)/g;
  for (let mark; (mark = marks.exec(text));) {
    const boxEnd = mark[0] === box ? endOfGroup(text, marks.lastIndex) : -1;
    if (boxEnd >= 0) {
      spans.push({
        start: mark.index,
        end: boxEnd,
        tex: boxedTex(text.slice(mark.index, boxEnd)),
        display: false,
      });
      marks.lastIndex = boxEnd;
    }
    const opener = mark[1] as string | undefined;
    if (!opener) continue;
    const close = closerAt(text, marks.lastIndex, closers[opener]);
    if (close < 0) continue;
    const [tex, end] = [text.slice(marks.lastIndex, close), close + opener.length];
    if (opener === '$' && !isDollarMaths(tex, text.charAt(end))) continue;
    spans.push({ start: mark.index, end, tex, display: opener === '$$' || opener === '\\[' });
    marks.lastIndex = end;
  }
  return spans;
}
