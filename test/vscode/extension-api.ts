import assert from 'node:assert/strict';
import { cpSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';

const extension = vscode.extensions.getExtension('prm-lens.prm-lens')!;
const { contributes, version } = extension.packageJSON;
const workspace = vscode.workspace.workspaceFolders![0].uri.fsPath;
const execute = vscode.commands.executeCommand;

const tabs = () =>
  vscode.window.tabGroups.all
    .flatMap((group) => group.tabs)
    .map(({ label, input }) => [label, input instanceof vscode.TabInputCustom ? input.viewType : 'text']);

/** The window tells the extension host of a change a moment after it happens. */
async function eventually(check: () => void) {
  for (const deadline = Date.now() + 30_000; Date.now() < deadline; await sleep(100)) {
    try {
      return check();
    } catch {
      // The last attempt, below, reports the failure.
    }
  }
  check();
}

function copySample(name: string) {
  cpSync(join(extension.extensionPath, 'media/sample'), join(workspace, name), { recursive: true });
  return join(workspace, name);
}

export const cases: Record<string, () => Promise<void>> = {
  async 'registers exactly the commands that the manifest declares'() {
    await extension.activate();
    const ofViews = contributes.views.prmLens.map(({ id }) => `${id}.`);
    const registered = (await vscode.commands.getCommands()).filter(
      (id) => id.startsWith('prmLens.') && !ofViews.some((prefix) => id.startsWith(prefix)),
    );
    assert.deepEqual(registered.sort(), contributes.commands.map(({ command }) => command).sort());
  },

  async 'the walkthrough and the welcome view link to commands and pages that exist'() {
    const commands = await vscode.commands.getCommands();
    const links = JSON.stringify([contributes.walkthroughs, contributes.viewsWelcome]).match(
      /(?<=command:)[\w.]+/gi,
    )!;
    assert.deepEqual(
      links.filter((id) => !commands.includes(id)),
      [],
    );
    for (const { media } of contributes.walkthroughs[0].steps) {
      assert.ok(existsSync(join(extension.extensionPath, media.markdown)), media.markdown);
    }
  },

  async 'opens the sample in the custom editor'() {
    await execute('prmLens.openSample');
    await eventually(() => assert.deepEqual(tabs(), [['Sample (synthetic)', 'prmLens.dataset']]));
  },

  async 'leaves a .jsonl file to the text editor until it is opened with PRM Lens'() {
    const file = vscode.Uri.file(join(copySample('open-with'), 'synthetic-charts.jsonl'));
    await execute('vscode.open', file);
    await eventually(() => assert.deepEqual(tabs(), [['synthetic-charts.jsonl', 'text']]));
    await execute('workbench.action.closeAllEditors');
    await execute('vscode.openWith', file, 'prmLens.dataset');
    await eventually(() => assert.deepEqual(tabs(), [['synthetic-charts.jsonl', 'prmLens.dataset']]));
  },

  async 'opens a folder from the Explorer in one tab, however often it is asked'() {
    const folder = vscode.Uri.file(copySample('数据 set'));
    await execute('prmLens.openFromExplorer', folder, [folder]);
    await execute('prmLens.openFromExplorer', folder, [folder]);
    await eventually(() => assert.deepEqual(tabs(), [['数据 set', 'prmLens.dataset']]));
  },

  async "a workspace's settings cannot name the annotator"() {
    const settings = vscode.workspace.getConfiguration('prmLens');
    await assert.rejects(
      async () => settings.update('annotator', 'annotator-a', vscode.ConfigurationTarget.Workspace),
      /User settings/i,
    );
  },

  async 'puts prm-lens on the PATH of the terminal'() {
    const out = join(workspace, 'version.txt');
    const shellPath = process.platform === 'win32' ? 'cmd.exe' : '/bin/sh';
    const terminal = vscode.window.createTerminal({ cwd: workspace, shellPath });
    terminal.sendText('prm-lens --version > version.txt');
    await eventually(() => assert.equal(readFileSync(out, 'utf8').trim(), version)).finally(() =>
      terminal.dispose(),
    );
  },
};
