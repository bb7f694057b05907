import { renderToStaticMarkup } from 'react-dom/server';
import { expect, test, vi } from 'vitest';
import { findMaths } from '../../webview/ui/maths-spans';
import { RichText } from '../../webview/ui/rich-text';

// KaTeX draws into a live page, which the journeys check.
vi.mock('../../webview/ui/maths', () => ({ Maths: ({ tex }: { tex: string }) => <var>{tex}</var> }));

const html = (text: string) =>
  renderToStaticMarkup(<RichText text={text} />).replace(/^<div[^>]*>|<\/div>$/g, '');

test.each([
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
  ['**$a_1 * b_2$** is *it*', '<p><strong><var>a_1 * b_2</var></strong> is <em>it</em></p>'],
  ['3. third', '<ol start="3"><li>third</li></ol>'],
  ['[1]: a note', '<p>[1]: a note</p>'],
  ['---', '<hr/>'],
  ['42.', '<p>42.</p>'],
  ['- 5', '<p>- 5</p>'],
  ['> 3', '<p>&gt; 3</p>'],
])('%j loses nothing and runs nothing', (text, expected) => {
  expect(html(text)).toBe(expected);
});
