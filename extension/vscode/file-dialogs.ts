import { homedir } from 'node:os';
import * as vscode from 'vscode';
import { answered } from './feedback';

function startFolder(): vscode.Uri {
  return vscode.workspace.workspaceFolders?.[0].uri ?? vscode.Uri.file(homedir());
}

/** The dialog asks before a file is replaced. */
export async function askOutputFile(title: string, name: string): Promise<string> {
  return answered(
    await vscode.window.showSaveDialog({ title, defaultUri: vscode.Uri.joinPath(startFolder(), name) }),
  ).fsPath;
}

export async function askFiles(title: string, canSelectMany = true): Promise<string[]> {
  return answered(
    await vscode.window.showOpenDialog({ title, canSelectMany, defaultUri: startFolder() }),
  ).map((uri) => uri.fsPath);
}

export async function askFolder(title: string): Promise<string> {
  const options = { title, canSelectFiles: false, canSelectFolders: true, defaultUri: startFolder() };
  return answered(await vscode.window.showOpenDialog(options))[0].fsPath;
}
