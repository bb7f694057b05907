import { existsSync } from 'node:fs';
import { join } from 'node:path';
import * as vscode from 'vscode';
import { registerCommands } from './commands';
import { DatasetEditors } from './dataset-editors';
import { Caller, EngineClient } from './engine-client';
import { logError } from './log';
import { registerPackEditor } from './pack-editor';
import { registerRawLines } from './raw-lines';
import { registerSideBar } from './side-bar';
import { offerCommandLine, shareProxySettings } from './terminal-path';

let engine: EngineClient | undefined;

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const stateFolder = context.globalStorageUri.fsPath;
  // A window without a folder still needs somewhere to keep labels. The side bar says where.
  const projectRoot =
    vscode.workspace.workspaceFolders?.find(({ uri }) => uri.scheme === 'file')?.uri.fsPath ?? stateFolder;
  const client = (engine = new EngineClient({ projectRoot, stateFolder }));
  const editors = new DatasetEditors(client);
  context.subscriptions.push(
    editors.register(),
    registerSideBar(client),
    registerRawLines(),
    registerPackEditor(),
    ...registerCommands({ context, editors, engine: new Caller(client.request) }),
    vscode.workspace.onDidChangeConfiguration(
      (change) => change.affectsConfiguration('prmLens') && client.reconfigure().catch(logError),
    ),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (!change.affectsConfiguration('http')) return;
      shareProxySettings(context);
      client.reconfigureProxy().catch(logError);
    }),
  );
  shareProxySettings(context);
  // `npm start` leaves this mark in its scratch folder, since VS Code has no flag that runs a command.
  if (existsSync(join(projectRoot, '.prm-lens-open-sample')))
    void vscode.commands.executeCommand('prmLens.openSample');
  await offerCommandLine(context).catch(logError);
}

export async function deactivate(): Promise<void> {
  await engine?.stop();
}
