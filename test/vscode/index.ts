import { writeFileSync } from 'node:fs';
import * as vscode from 'vscode';
import { cases } from './extension-api';

/** VS Code calls this inside the extension host. The launcher reads the report and fails on what it lists. */
export async function run() {
  const results = [];
  for (const [name, check] of Object.entries(cases)) {
    const failure = await check().catch((error) => String(error?.stack ?? error));
    results.push({ name, failure });
    await vscode.commands.executeCommand('workbench.action.closeAllEditors');
  }
  writeFileSync(process.env.PRM_LENS_SUITE_REPORT!, JSON.stringify(results));
}
