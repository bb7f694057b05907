import { globSync, readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import fc from 'fast-check';
import { renderToStaticMarkup } from 'react-dom/server';
import { expect, test, vi } from 'vitest';
import { findMaths } from '../../webview/ui/maths-spans';
import { RichText } from '../../webview/ui/rich-text';
import { dataPath, noData } from '../support/data';

// KaTeX draws into a live page, which the journeys check.
vi.mock('../../webview/ui/maths', () => ({ Maths: ({ source }: { source: string }) => <var>{source}</var> }));

const html = (text: string) =>
  renderToStaticMarkup(<RichText text={text} />).replace(/^<div[^>]*>|<\/div>$/g, '');
const item = (marker: string, text: string) =>
  `<li><span class="marker">${marker}</span><div>${text}</div></li>`;

test.each([
  [
    'it is \\boxed{\\frac{1}{2}}, \\boxed{no such x} or \\boxed{4',
    ['\\boxed{\\frac{1}{2}}', '\\boxed{\\text{no such x}}'],
  ],
  ['a $x^2$ b \\(y\\) c $$z$$ d \\[w\\]', ['x^2', 'y', 'z', 'w']],
  ['so $ x = 3 $ here', [' x = 3 ']],
  ['   \\[\n   a \\\\ b\n\n   \\]', ['\n   a \\\\ b\n\n   ']],
  ['cost $\\$1.24$ each', ['\\$1.24']],
  ['$5 and $10', []],
  ['It costs $5, and two cost $10.', []],
  ['between $5-$10', []],
  ['pays $40/hour for 3 hours and $28/hour', []],
  ['$ 5 for apples and $ for pears', []],
  ['$5 for $x$ apples', ['x']],
  ['`$a$` and \\$b\\$', []],
  ['a formula cut by the step: \\[ x =', []],
])('maths in %j', (text, expected) => {
  expect(findMaths(text).map(({ tex }) => tex)).toEqual(expected);
});

test.each([
  ['<think>a</think> <step_1>', '<p>&lt;think&gt;a&lt;/think&gt; &lt;step_1&gt;</p>'],
  [
    '![x](http://example.test/a.png) [a](javascript:b)',
    '<p>![x](http://example.test/a.png) [a](javascript:b)</p>',
  ],
  ['2*3*4 and 2**3**4', '<p>2*3*4 and 2**3**4</p>'],
  ['**$a_1 * b_2$** is *it*', '<p><strong><var>$a_1 * b_2$</var></strong> is <em>it</em></p>'],
  ['2. b\n5) e\n7) g', `<ol>${item('2.', 'b')}</ol><ol>${item('5)', 'e')}${item('7)', 'g')}</ol>`],
  ['- 5 + 3 = -2', `<ul>${item('-', '5 + 3 = -2')}</ul>`],
  ['*Rain (mm)* fell', '<p><em>Rain (mm)</em> fell</p>'],
  ['# of apples', '<p># of apples</p>'],
  ['### Step 1', '<p class="heading">Step 1</p>'],
  ['__init__ of 1\\,000 and 3 *4 or 5* 6', '<p>__init__ of 1\\,000 and 3 *4 or 5* 6</p>'],
  ['|a|\n|-|\n|1|2|', '<p>|a|<br/>|-|<br/>|1|2|</p>'],
  ['[1]: a note', '<p>[1]: a note</p>'],
  ['---', '<hr/>'],
  ['2024.', `<ol>${item('2024.', '')}</ol>`],
  ['> 3', '<p>&gt; 3</p>'],
])('%j loses nothing and runs nothing', (text, expected) => {
  expect(html(text)).toBe(expected);
});

/** Words, numbers and signs, in order. A # is a word's sign only where it stands alone. */
const substanceOf = (text: string) =>
  text.match(/[\p{L}\p{N}\-+=<>/^%−±×÷.,_]|(?<!#)#(?!#)/gu)?.join('') ?? '';

/** The text may lose only lines of dashes, which are drawn as a divider or a table's frame. */
function expectKept(text: string) {
  const entities = { lt: '<', gt: '>', amp: '&', quot: '"', '#x27': "'" };
  const drawn = html(text);
  const shown = substanceOf(
    drawn.replace(/<[^>]*>/g, ' ').replace(/&(#?\w+);/g, (_, name) => entities[name]),
  );
  const unruled = /<hr|<table/.test(drawn) ? text.replace(/^[ \t|:-]{3,}$/gm, '') : text;
  if (shown !== substanceOf(unruled)) expect(shown, text).toBe(substanceOf(text));
}

test('drawing keeps every number, sign and word', () => {
  const pieces =
    '1. |2) |17. |- |+ |* |# |## |\n|\n|\n\n|  |**|*|_|`|```|---|$|\\(|\\)|\\boxed{|}|\\|-5|3.14|x|apples|=|<b>|&lt;|[a](b)|> '.split(
      '|',
    );
  const piece = fc.constantFrom(...pieces, '|', '|a|b|\n|-|-|\n');
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 14 }), (parts) => expectKept(parts.join(''))),
    { seed: 1, numRuns: 5000 },
  );
});

test.skipIf(noData)('and does so for every text in the public data', () => {
  const texts = new Set<string>();
  const collect = (_: string, value: unknown) => {
    if (typeof value === 'string' && value.length < 50_000)
      for (const text of [value, ...value.split('\n\n')]) texts.add(text);
    return value;
  };
  for (const path of globSync(dataPath('**/*.{json,jsonl,jsonl.gz}'))) {
    const content = (path.endsWith('.gz') ? gunzipSync(readFileSync(path)) : readFileSync(path)).toString();
    for (const record of path.endsWith('.json') ? [content] : content.split('\n')) {
      try {
        JSON.parse(record, collect);
      } catch {
        // Some files are broken on purpose.
      }
    }
  }
  expect(texts.size).toBeGreaterThan(10_000);
  texts.forEach(expectKept);
});
