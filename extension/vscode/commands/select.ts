import { existsSync } from 'node:fs';
import { basename, parse } from 'node:path';
import * as vscode from 'vscode';
import { UserError } from '../../domain/errors';
import type { ExportOptions } from '../../domain/export-options';
import { sidecarsOf } from '../../domain/export-sidecars';
import { quoteValue } from '../../domain/filter-syntax';
import {
  describeRanking,
  methodRules,
  percentOf,
  presets,
  ratioFault,
  selectionNameFault,
  suggestedName,
  type Method,
  type Ranking,
} from '../../domain/selection';
import { parseFraction } from '../../domain/wording';
import type { select } from '../../manifest/select';
import { exportOptionsSchema } from '../../protocol/calls/select';
import type { DatasetEditor } from '../dataset-editor';
import { askExportFile, askFormat, formatItems, showReport } from '../export-prompts';
import { answered } from '../feedback';
import { askFiles } from '../file-dialogs';
import type { Command, Commands, Host } from '../host';
import { showInputBox, showQuickPick } from '../prompts';

async function askNumber(
  prompt: string,
  value: string,
  fault: (number: number) => string | undefined,
): Promise<number> {
  const validateInput = (text: string): string | undefined => fault(parseFraction(text));
  return parseFraction(answered(await showInputBox({ prompt, value, validateInput })));
}

async function askShare(method: Method): Promise<Pick<Ranking, 'ratio' | 'alpha'>> {
  const items = [
    ...presets.map((preset) => ({
      label: `${percentOf(preset.ratio)} %${methodRules[method].usesAlpha ? ` at α ${preset.alpha}` : ''}`,
      description: 'as in the paper',
      preset,
    })),
    { label: 'Another share…', preset: undefined },
  ];
  const title = `${methodRules[method].name}: ${methodRules[method].keeps}`;
  const { preset } = answered(await showQuickPick(items, { title, placeHolder: 'How much of each source?' }));
  if (preset) return preset;
  const ratio = await askNumber('The share of each source to keep, as 0.25 or 25%', '25%', ratioFault);
  const { alpha } = presets[0];
  if (!methodRules[method].usesAlpha) return { ratio, alpha };
  const alphaFault = (number: number): string | undefined =>
    number >= 0 ? undefined : 'α must be a number of at least 0.';
  return { ratio, alpha: await askNumber('α in BIS = (p(1 − p) + α) × R', String(alpha), alphaFault) };
}

async function exportDraft(editor: DatasetEditor, options: ExportOptions): Promise<void> {
  const { choices } = await editor.call('select.draft', {});
  const target = await askExportFile(editor, `Export ${describeRanking(choices)}`, suggestedName(choices));
  showReport(await editor.run('Exporting', 'select.export', { ...target, options, whole: false }));
}

async function askExportOrPreview(ranking: Ranking): Promise<ExportOptions | undefined> {
  const items = [
    { label: 'Preview it in the Select tab', options: undefined },
    { label: '', kind: vscode.QuickPickItemKind.Separator, options: undefined },
    ...formatItems.map((item) => ({ ...item, label: `Export as ${item.label}` })),
  ];
  return answered(await showQuickPick(items, { title: describeRanking(ranking) })).options;
}

function selectBy(method: Method): Command {
  return async ({ editors }) => {
    const editor = await editors.require();
    const draft = await editor.run('Indexing', 'select.draft', {});
    const { name, hasMc } = await editor.call('dataset.summary', {});
    if (methodRules[method].needsMc && !hasMc && !draft.choices.corrections && !draft.choices.remeasured)
      throw new UserError(
        `${methodRules[method].name} selection needs MC scores, and ${name} has none. "Select Random Subset…" works without them.`,
      );
    // A seed left over from a random draw would decide the ties, and the result would not be the paper's.
    const ranking = { method, ...(await askShare(method)), seed: undefined };
    const options = await askExportOrPreview(ranking);
    await editor.call('select.choose', { choices: { ...draft.choices, ...ranking }, options });
    editor.show({ tab: 'select', argument: { opened: Date.now() } });
    if (options) await exportDraft(editor, options);
  };
}

async function saveSelection({ editors }: Host): Promise<void> {
  const editor = await editors.require();
  const { choices } = await editor.call('select.draft', {});
  const name = answered(
    await showInputBox({
      prompt: `A name for the selection (${describeRanking(choices)})`,
      value: suggestedName(choices),
      validateInput: (text) => selectionNameFault(text.trim()),
    }),
  ).trim();
  if ((await editor.call('select.names', {})).some((saved) => saved.toLowerCase() === name.toLowerCase()))
    answered(
      await vscode.window.showWarningMessage(`Replace the selection "${name}"?`, { modal: true }, 'Replace'),
    );
  await editor.run('Saving the selection', 'select.save', { name });
  void vscode.window.showInformationMessage(`Saved. The filter in:${quoteValue(name)} matches it.`);
}

async function deleteSelection({ engine }: Host, given: unknown): Promise<void> {
  const names = await engine.call('select.names', {});
  if (names.length === 0) throw new UserError('There is no saved selection.');
  const name =
    names.find((saved) => saved === given) ??
    answered(await showQuickPick(names, { title: 'Delete which selection?' }));
  answered(
    await vscode.window.showWarningMessage(`Delete the selection "${name}"?`, { modal: true }, 'Delete'),
  );
  await engine.call('select.delete', { name });
}

export const selectCommands: Commands<typeof select> = {
  selectBis: selectBy('bis'),
  selectRandom: selectBy('random'),
  selectLowMc: selectBy('low-mc'),
  selectMixed: selectBy('mixed'),
  selectReliable: selectBy('reliable'),
  async exportSelection({ editors }, given) {
    const editor = await editors.require();
    await exportDraft(
      editor,
      exportOptionsSchema.safeParse(given).data ?? (await askFormat('Export Selection')),
    );
  },
  saveSelection,
  deleteSelection,
  async excludeEvalFile({ editors }) {
    const editor = await editors.require();
    await editor.call('select.exclude', { paths: await askFiles('Exclude the questions of these files') });
    editor.show({ tab: 'select' });
  },
  async convertDataset({ editors }) {
    const editor = await editors.require();
    const options = await askFormat('Convert Dataset');
    const target = await askExportFile(
      editor,
      'Convert Dataset',
      `${parse(editor.paths[0]).name}-${options.format}`,
    );
    showReport(await editor.run('Converting', 'select.export', { ...target, options, whole: true }));
  },
  async rerunExport({ engine }) {
    const [chosen] = await askFiles('Choose an export, or its manifest', false);
    const manifest = chosen.endsWith('.jsonl') ? sidecarsOf(chosen, 'raw').manifest : chosen;
    if (!existsSync(manifest))
      throw new UserError(`${basename(chosen)} cannot be rerun without ${basename(manifest)} beside it.`);
    const target = await askExportFile(
      engine,
      'Rerun Export',
      `${basename(manifest, '.manifest.json')}-rerun`,
    );
    showReport(await engine.run('Rerunning', 'select.rerun', { ...target, manifest }));
  },
  showOverview: async ({ editors }) => (await editors.require()).show({ tab: 'overview' }),
};
