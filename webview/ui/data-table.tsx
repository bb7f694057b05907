import type { ReactElement, ReactNode } from 'react';
import { toCsv, toLatex, toMarkdown, type Cell, type Rows } from '../../extension/domain/table-text';
import { runCommand } from '../host/client';
import { LinkButton } from './controls';
import { fileNameOf } from './file-name';
import './data-table.css';

export interface Column<Row> {
  title: string;
  help?: string;
  text: (row: Row) => string;
  /** The unrounded value, for CSV. */
  value?: (row: Row) => Cell;
  /** Gives what a click on the cell does, where it does anything. */
  pick?: (row: Row) => (() => void) | undefined;
  /** Set for prose. Otherwise all columns but the first are aligned right. */
  left?: boolean;
}

interface DataTableProps<Row> {
  title: string;
  note?: ReactNode;
  columns: Column<Row>[];
  rows: readonly Row[];
  /** Marks totals. */
  strong?: (row: Row) => boolean;
}

export function DataTable<Row>({ title, note, columns, rows, strong }: DataTableProps<Row>): ReactElement {
  const cells = (exact: boolean): Rows => [
    columns.map((column) => column.title),
    ...rows.map((row) =>
      columns.map((column) => (exact && column.value ? (column.value(row) ?? '') : column.text(row))),
    ),
  ];
  const alignment = (index: number): string | undefined =>
    index === 0 || columns[index].left ? 'left' : undefined;
  return (
    <div className="data-table">
      <div className="section-head">
        <h3>{title}</h3>
        <span className="data-table-actions muted">
          Copy as
          <LinkButton onClick={() => runCommand('copyText', toMarkdown(cells(false)))}>Markdown</LinkButton>
          <LinkButton onClick={() => runCommand('copyText', toLatex(cells(false)))}>LaTeX</LinkButton>
          <LinkButton onClick={() => runCommand('copyText', toCsv(cells(true)))}>CSV</LinkButton>·
          <LinkButton
            onClick={() =>
              runCommand('saveText', { name: fileNameOf(title, 'csv'), text: toCsv(cells(true)) })
            }
          >
            Save CSV…
          </LinkButton>
        </span>
      </div>
      <div className="data-table-scroll" tabIndex={0} role="group" aria-label={title}>
        <table>
          <thead>
            <tr>
              {columns.map((column, index) => (
                <th key={index} scope="col" className={alignment(index)} title={column.help}>
                  {column.title}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.map((row, at) => (
              <tr key={at} className={strong?.(row) ? 'strong' : undefined}>
                {columns.map((column, index) => {
                  const pick = column.pick?.(row);
                  return (
                    <td key={index} className={alignment(index)}>
                      {pick ? <LinkButton onClick={pick}>{column.text(row)}</LinkButton> : column.text(row)}
                    </td>
                  );
                })}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      {note && <p className="muted">{note}</p>}
    </div>
  );
}
