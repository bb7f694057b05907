export type Cell = string | number;
/** The first row holds the headings. */
export type Rows = Cell[][];

function csvCell(cell: Cell): string {
  if (typeof cell === 'number') return Number.isFinite(cell) ? String(cell) : '';
  // A spreadsheet would run text that begins like a formula.
  const text = /^\s*[=+\-@]|^[\t\r]/.test(cell) && !/^[+-]?\d+(\.\d+)?( ?%)?$/.test(cell) ? `'${cell}` : cell;
  return /[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

export function toCsv(rows: Rows): string {
  return rows.map((row) => `${row.map(csvCell).join(',')}\r\n`).join('');
}

export function escapeMarkdown(text: string): string {
  return text.replace(/[\\|*_`<&$]|\](?=\()/g, '\\$&').replace(/\s+/g, ' ');
}

export function toMarkdown([headings, ...body]: Rows): string {
  const line = (cells: string[]): string => `| ${cells.join(' | ')} |\n`;
  const escaped = (row: Cell[]): string[] => row.map((cell) => escapeMarkdown(String(cell)));
  return [
    escaped(headings),
    headings.map((_, column) => (column === 0 ? '---' : '---:')),
    ...body.map(escaped),
  ]
    .map(line)
    .join('');
}

const latexSpellings: Record<string, string> = {
  '\\': '\\textbackslash{}',
  '~': '\\textasciitilde{}',
  '^': '\\textasciicircum{}',
  '<': '\\textless{}',
  '>': '\\textgreater{}',
  '[': '{[}',
  '|': '\\textbar{}',
  '–': '--',
  '−': '$-$',
  '±': '$\\pm$',
  '≤': '$\\le$',
  '≥': '$\\ge$',
  α: '$\\alpha$',
  κ: '$\\kappa$',
  η: '$\\eta$',
};

/** It needs the booktabs package. */
export function toLatex([headings, ...body]: Rows): string {
  const escaped = (cell: Cell): string =>
    String(cell).replace(/[^]/g, (letter) => latexSpellings[letter] ?? letter.replace(/[&%$#_{}]/, '\\$&'));
  const line = (row: Cell[]): string => `${row.map(escaped).join(' & ')} \\\\`;
  const columns = 'l'.padEnd(headings.length, 'r');
  return [
    `\\begin{tabular}{${columns}}`,
    '\\toprule',
    line(headings),
    '\\midrule',
    ...body.map(line),
    '\\bottomrule',
    '\\end{tabular}',
    '',
  ].join('\n');
}
