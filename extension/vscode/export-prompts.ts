import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import * as vscode from 'vscode';
import { defaultExport, type ExportOptions } from '../domain/export-options';
import { describeExport, type ExportReport } from '../domain/export-report';
import { plural } from '../domain/wording';
import type { Caller } from './engine-client';
import { answered, plainText } from './feedback';
import { askOutputFile } from './file-dialogs';
import { showQuickPick } from './prompts';

type FormatItem = vscode.QuickPickItem & { options: ExportOptions };

function item(label: string, description: string, options: Partial<ExportOptions>): FormatItem {
  return { label, description, options: { ...defaultExport, ...options } };
}

export const formatItems = [
  item('<prm>, hard labels', "as the BIS authors' script writes it", {}),
  item('<prm>, soft labels', 'MC scores as targets, as in MM-PRM', { labels: 'soft' }),
  item('VisualPRM conversations, value', '+ or - for every step', { format: 'conversations' }),
  item('VisualPRM conversations, early stop', 'up to the first -', {
    format: 'conversations',
    earlyStop: true,
  }),
  item('VisualPRM conversations, advantage', '+, = or -', { format: 'conversations', target: 'advantage' }),
  item('VisualPRM conversations, outcome', 'one label a solution', {
    format: 'conversations',
    target: 'outcome',
  }),
  item('TRL stepwise', 'prompt, completions and labels', { format: 'trl' }),
  item('Raw lines', 'untouched', { format: 'raw' }),
];

export async function askFormat(title: string): Promise<ExportOptions> {
  return answered(await showQuickPick(formatItems, { title, placeHolder: 'Which format?' })).options;
}

/** The dialog asks about the file itself. Side files without it are asked about here. */
export async function askExportFile(
  engine: Caller,
  title: string,
  name: string,
): Promise<{ out: string; force: boolean }> {
  const out = await askOutputFile(title, `${name}.jsonl`);
  if (existsSync(out)) return { out, force: true };
  const beside = (await engine.call('select.sidecars', { out })).map((path) => basename(path));
  if (beside.length > 0)
    answered(
      await vscode.window.showWarningMessage(`Replace ${beside.join(' and ')}?`, { modal: true }, 'Replace'),
    );
  return { out, force: beside.length > 0 };
}

export function showReport(report: ExportReport): void {
  const skipped = report.skippedLines > 0 ? [`Skipped ${plural(report.skippedLines, 'bad line')}.`] : [];
  const text = plainText([...describeExport({ ...report, out: basename(report.out) }), ...skipped].join(' '));
  void vscode.window.showInformationMessage(text, 'Open Manifest').then(async (choice) => {
    if (choice) await vscode.window.showTextDocument(vscode.Uri.file(report.manifest));
  });
}
