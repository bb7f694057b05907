import * as vscode from 'vscode';
import { z } from 'zod';
import { UserError } from '../../domain/errors';
import { setLabelsAreApart } from '../../domain/evalset/messages';
import { roleAt } from '../../domain/evalset/places';
import { describeBenchExport, describeImport, describeRestore } from '../../domain/label-wording';
import { plural } from '../../domain/wording';
import type { core } from '../../manifest/core';
import { samplePath } from '../../platform/folders';
import { pickDatasetPaths } from '../dataset-picker';
import { answered } from '../feedback';
import { askFiles, askFolder, askOutputFile } from '../file-dialogs';
import type { Commands, Host } from '../host';
import { showRawLine } from '../raw-lines';
import { showQuickPick } from '../prompts';

const target = z.object({
  paths: z.array(z.string()).min(1),
  tab: z.string().optional(),
  filter: z.string().optional(),
  sort: z.string().optional(),
  argument: z.unknown().optional(),
});

/** The Explorer passes the clicked item, then the whole selection. */
function pathsIn(clicked: unknown, selection: unknown): string[] {
  const uris: unknown[] = Array.isArray(selection) && selection.length > 0 ? selection : [clicked].flat();
  return uris.filter((uri) => uri instanceof vscode.Uri).map((uri) => uri.fsPath);
}

async function openDataset({ editors }: Host, clicked?: unknown, selection?: unknown): Promise<void> {
  const paths = pathsIn(clicked, selection);
  await editors.open(paths.length > 0 ? paths : await pickDatasetPaths());
}

async function pickAnnotator({ engine }: Host): Promise<string> {
  const annotators = await engine.call('labels.annotators', {});
  if (annotators.length === 0)
    throw new UserError('There are no labels yet. Press 1, 2 or 3 on a step to label it.');
  if (annotators.length === 1) return annotators[0].name;
  const choices = annotators.map(({ name, steps }) => ({ label: name, description: plural(steps, 'step') }));
  return answered(await showQuickPick(choices, { title: 'Whose labels?' })).label;
}

export const coreCommands: Commands<typeof core> = {
  openDataset,
  openFromExplorer: openDataset,
  openSample: async ({ editors }) => void (await editors.open([samplePath()])),
  async show({ editors }, argument) {
    const { paths, ...place } = target.parse(argument);
    (await editors.open(paths)).show(place);
  },
  forgetDataset: ({ engine }, node) =>
    engine.call('workspace.forget', z.object({ open: target }).parse(node).open),
  async chooseImageFolder({ editors }) {
    const editor = await editors.require();
    await editor.call('editor.addImageFolder', {
      folder: await askFolder('Choose the folder that holds the images, or images.zip'),
    });
  },
  async toggleBlind({ editors }) {
    const editor = await editors.require();
    await editor.call('dataset.configure', { blind: !(await editor.call('dataset.summary', {})).blind });
  },
  async nextDisagreement({ editors }) {
    const editor = await editors.require();
    editor.show({ tab: 'rollouts' });
    editor.tell({ kind: 'action', action: 'nextDisagreement' });
  },
  async showRawLine({ editors }, argument) {
    const ref = z.object({ id: z.string(), row: z.number() }).parse(argument);
    const { title, text } = await (await editors.require()).call('rollout.rawLine', ref);
    await showRawLine(title, text);
  },
  async saveText({ engine }, argument) {
    const { name, text } = z
      .object({ name: z.string().regex(/^[\w-]+\.\w+$/), text: z.string() })
      .parse(argument);
    await engine.call('workspace.saveText', { out: await askOutputFile('Save', name), text });
  },
  async copyText(_, text) {
    await vscode.env.clipboard.writeText(z.string().parse(text));
    vscode.window.setStatusBarMessage('Copied', 2000);
  },
  remapKeys: async () => vscode.commands.executeCommand('workbench.action.openSettings', 'prmLens.keys'),
  async exportLabels(host) {
    const editor = await host.editors.require();
    // An eval set's labels are not among the project's, and have their own ways out.
    const role = roleAt(editor.paths);
    if (role)
      return vscode.commands.executeCommand(
        role === 'lead' ? 'prmLens.exportEvalSet' : 'prmLens.returnLabels',
      );
    const annotator = await pickAnnotator(host);
    const out = await askOutputFile('Export Labels', 'labelled.jsonl');
    void vscode.window.showInformationMessage(
      describeBenchExport(await editor.run('Exporting labels', 'labels.exportBench', { annotator, out })),
    );
  },
  async exportLabelEvents({ engine }) {
    const count = await engine.call('labels.exportEvents', {
      out: await askOutputFile('Export Label History', 'label-events.jsonl'),
    });
    const apart = (await engine.call('evalset.list', {})).length > 0 ? ` ${setLabelsAreApart}` : '';
    void vscode.window.showInformationMessage(`Wrote ${plural(count, 'label event')}.${apart}`);
  },
  async importLabelEvents({ engine }) {
    const counts = await engine.call('labels.importEvents', {
      files: await askFiles('Import Label History'),
    });
    void vscode.window.showInformationMessage(describeImport(counts));
  },
  restoreLabels: async ({ engine }) =>
    void vscode.window.showInformationMessage(describeRestore(await engine.call('labels.restore', {}))),
};
