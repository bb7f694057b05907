import { chmod } from 'node:fs/promises';
import { delimiter, join } from 'node:path';
import type * as vscode from 'vscode';
import { writeAtomically } from '../platform/atomic-file';
import { bundlePath } from '../platform/folders';
import { proxySettingsVariable } from '../platform/proxy-settings';
import { readProxySettings } from './proxy-settings';

const shellWord = (text: string): string => `'${text.replaceAll("'", `'\\''`)}'`;
const batchWord = (text: string): string => `"${text.replaceAll('%', '%%')}"`;

/** Puts `prm-lens` on the integrated terminal's PATH. It runs on VS Code's own Node, since GPU servers rarely have one. */
export async function offerCommandLine(context: vscode.ExtensionContext): Promise<void> {
  const folder = join(context.globalStorageUri.fsPath, 'bin');
  const command = [process.execPath, bundlePath('cli.js')];
  const script = join(folder, 'prm-lens');
  await writeAtomically(
    script,
    `#!/bin/sh\nELECTRON_RUN_AS_NODE=1 exec ${command.map(shellWord).join(' ')} "$@"\n`,
  );
  await chmod(script, 0o755);
  if (process.platform === 'win32') {
    await writeAtomically(
      `${script}.cmd`,
      `@echo off\r\nsetlocal\r\nset ELECTRON_RUN_AS_NODE=1\r\n${command.map(batchWord).join(' ')} %*\r\n`,
    );
  }
  const variables = context.environmentVariableCollection;
  variables.description = 'Adds the prm-lens command';
  // A login shell's profile may set PATH afresh, so it is applied again once the shell is up.
  variables.prepend('PATH', folder + delimiter, {
    applyAtProcessCreation: true,
    applyAtShellIntegration: true,
  });
}

/** Lets `prm-lens` in new terminals follow the editor's proxy settings. Other programs there are not affected. */
export function shareProxySettings({ environmentVariableCollection }: vscode.ExtensionContext): void {
  const settings = JSON.stringify(readProxySettings());
  if (settings === '{}') environmentVariableCollection.delete(proxySettingsVariable);
  else environmentVariableCollection.replace(proxySettingsVariable, settings);
}
