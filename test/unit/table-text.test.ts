import { expect, test } from 'vitest';
import { toCsv, toLatex, toMarkdown } from '../../extension/domain/table-text';

test('CSV keeps formulas as text and numbers as numbers', () => {
  expect(toCsv([['=1+1', '@a', '-2+3', ' +x', '-0.5', -0.5, NaN, 'a,"b"']])).toBe(
    `'=1+1,'@a,'-2+3,' +x,-0.5,-0.5,,"a,""b"""\r\n`,
  );
});

test("a source's name cannot break a Markdown or LaTeX table", () => {
  const rows = [
    ['Source', 'F1'],
    ['a|b_c & \\input{x}', '50 %'],
  ];
  expect(toMarkdown(rows)).toBe('| Source | F1 |\n| --- | ---: |\n| a\\|b\\_c \\& \\\\input{x} | 50 % |\n');
  expect(toLatex(rows)).toContain('a\\textbar{}b\\_c \\& \\textbackslash{}input\\{x\\} & 50 \\% \\\\');
});
