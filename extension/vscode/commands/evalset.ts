import { basename, join } from 'node:path';
import * as vscode from 'vscode';
import { z } from 'zod';
import { UserError } from '../../domain/errors';
import {
  describeExported,
  describeImported,
  describeOpenSteps,
  describeRestoredSet,
} from '../../domain/evalset/messages';
import { roleAt } from '../../domain/evalset/places';
import { formatCount, plural } from '../../domain/wording';
import { packEnding, type evalset } from '../../manifest/evalset';
import { planInputs, type SetListing } from '../../protocol/calls/evalset';
import { pickDatasetPaths } from '../dataset-picker';
import { answered, plainText } from '../feedback';
import { askFiles, askFolder, askOutputFile } from '../file-dialogs';
import type { Commands, Host } from '../host';
import { showQuickPick } from '../prompts';

type Role = NonNullable<ReturnType<typeof roleAt>>;
type Choice = vscode.QuickPickItem & { path: string };

const sideBarNode = z.object({ open: z.object({ paths: z.array(z.string()) }) });

function choicesIn({ name, path, shares }: SetListing): Choice[] {
  return [
    ...(path ? [{ label: name, description: 'as its lead', path }] : []),
    ...shares.map((assignment) => ({
      label: `${name}: ${assignment.annotator}`,
      description: 'to label',
      path: assignment.path,
    })),
  ];
}

async function pickPlace({ engine }: Host, role?: Role): Promise<string> {
  const choices = (await engine.call('evalset.list', {}))
    .flatMap(choicesIn)
    .filter(({ path }) => !role || roleAt([path]) === role);
  if (choices.length === 0) {
    const remedies = { lead: '"New Eval Set…"', annotator: '"Open Pack…"' };
    const remedy = role ? remedies[role] : Object.values(remedies).join(' or ');
    throw new UserError(`This folder has no such eval set yet. Run ${remedy} first.`);
  }
  if (choices.length === 1) return choices[0].path;
  return answered(await showQuickPick(choices, { title: 'Which eval set?' })).path;
}

/** The file of the set that a command is about: from the side bar, the active editor, or a question. */
async function placeFor(host: Host, role: Role, node: unknown): Promise<string> {
  const paths = sideBarNode.safeParse(node).data?.open.paths ?? host.editors.active?.paths ?? [];
  return roleAt(paths) === role ? paths[0] : pickPlace(host, role);
}

function tell(message: string): void {
  void vscode.window.showInformationMessage(plainText(message));
}

async function exportEvalSet(host: Host, node: unknown): Promise<void> {
  const path = await placeFor(host, 'lead', node);
  const editor = await host.editors.open([path]);
  const report = await editor.call('evalset.report', {});
  const open = describeOpenSteps(report);
  if (open) {
    const [show, leave] = [
      'Show Them',
      `Leave Out ${plural(report.rollouts - report.ready - report.leadSkips.length, 'Rollout')}`,
    ];
    const choices = report.ready > 0 ? [show, leave] : [show];
    const message = `${report.name} still has ${open}.`;
    if (answered(await vscode.window.showWarningMessage(message, { modal: true }, ...choices)) === show)
      return editor.show({ argument: { kind: 'open' } });
  }
  const out = await askOutputFile('Name a new folder for the eval set', report.name);
  const exported = await editor.run('Exporting', 'evalset.export', { path, out, leaveOut: !!open });
  const paths = [join(exported.folder, 'test.jsonl')];
  void vscode.window
    .showInformationMessage(plainText(describeExported(exported)), 'Evaluate a Model', 'Open Data Card')
    .then((choice) => {
      const card = vscode.Uri.file(join(exported.folder, 'README.md'));
      if (choice === 'Open Data Card') return vscode.window.showTextDocument(card);
      return choice && vscode.commands.executeCommand('prmLens.show', { paths, tab: 'evaluate' });
    });
}

/** Writing packs publishes the guideline's file, so what its editor shows must be in it. */
async function saveGuideline({ engine }: Host, path: string): Promise<void> {
  const { fsPath } = vscode.Uri.file(await engine.call('evalset.guidelineFile', { path }));
  const edited = vscode.workspace.textDocuments.find(({ uri, isDirty }) => isDirty && uri.fsPath === fsPath);
  if (edited && !(await edited.save()))
    throw new UserError(`${fsPath} could not be saved, so no pack was written. Save it, and try again.`);
}

async function askPack(): Promise<vscode.Uri> {
  const defaultUri = vscode.workspace.workspaceFolders?.[0].uri;
  const filters = { Packs: [packEnding, 'zip'], 'All files': ['*'] };
  return answered(await vscode.window.showOpenDialog({ title: 'Open Pack', defaultUri, filters }))[0];
}

export const evalsetCommands: Commands<typeof evalset> = {
  async newEvalSet({ editors }) {
    const { active } = editors;
    const editor =
      active && !roleAt(active.paths) ? active : await editors.open(await pickDatasetPaths('Draw From'));
    if ((await editor.call('dataset.summary', {})).blind)
      throw new UserError('Turn blind mode off to plan an eval set.');
    editor.show({ tab: 'eval-sets' });
  },
  async chooseEvalSetInput({ editors }, argument) {
    const input = z.enum(planInputs).parse(argument);
    const editor = await editors.require();
    const paths = await (input === 'against' ? pickDatasetPaths('Training Corpus') : askFiles('Gold Items'));
    await editor.call('evalset.chooseInput', { input, paths });
  },
  openEvalSet: async (host) => void (await host.editors.open([await pickPlace(host)])),
  async writePacks(host, node) {
    const path = await placeFor(host, 'lead', node);
    const out = await askFolder('Choose a folder for the packs');
    await saveGuideline(host, path);
    const packs = await host.engine.run('Writing packs', 'evalset.writePacks', { path, out });
    tell(`Wrote ${plural(packs.length, 'pack')} to ${out}. Send each annotator the one with their name.`);
  },
  async openPack({ engine, editors }, clicked) {
    const uri = clicked instanceof vscode.Uri ? clicked : await askPack();
    await editors.open([await engine.run('Opening the pack', 'evalset.openPack', { pack: uri.fsPath })]);
  },
  async returnLabels(host, node) {
    const path = await placeFor(host, 'annotator', node);
    const name = `${basename(join(path, '..', '..'))}.${basename(path, '.jsonl')}.labels.jsonl`;
    const out = await askOutputFile('Return Labels', name);
    const { done, rollouts } = await host.engine.call('evalset.writeReturn', { path, out });
    tell(
      `Wrote ${out}, with ${formatCount(done)} of ${plural(rollouts, 'rollout')} done. Send it to the lead.`,
    );
  },
  async importReturns(host, node) {
    const path = await placeFor(host, 'lead', node);
    const files = await askFiles('Import Returned Labels');
    tell(describeImported(await host.engine.call('evalset.import', { path, files })));
  },
  async editGuideline(host, node) {
    const file = await host.engine.call('evalset.guidelineFile', {
      path: await placeFor(host, 'lead', node),
    });
    await vscode.window.showTextDocument(vscode.Uri.file(file), { viewColumn: vscode.ViewColumn.Beside });
  },
  exportEvalSet,
  async restoreEvalSet({ engine }) {
    const choices = (await engine.call('evalset.backups', {})).map((label) => ({ label }));
    if (choices.length === 0) throw new UserError('This project has no backup of an eval set.');
    const { label: name } = answered(await showQuickPick(choices, { title: 'Restore which eval set?' }));
    tell(describeRestoredSet(await engine.call('evalset.restore', { name })));
  },
};
