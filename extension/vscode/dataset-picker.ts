import * as vscode from 'vscode';
import { dataFileEndings } from '../manifest/declarations';
import { samplePath } from '../platform/folders';
import { answered } from './feedback';
import { showQuickPick } from './prompts';

/** Windows and Linux have no dialog that takes both files and folders, so the kind is asked first. */
export async function pickDatasetPaths(title = 'Open Dataset'): Promise<string[]> {
  const choices = [
    { label: '$(file) Files…', description: 'One or several; each is a source', pick: 'files' },
    {
      label: '$(folder) Folder…',
      description: 'Its files are the sources, or those in its annotations folder',
      pick: 'folder',
    },
    { label: '$(beaker) Sample', description: 'Synthetic rollouts to try things on', pick: 'sample' },
  ];
  const { pick } = answered(await showQuickPick(choices, { title }));
  if (pick === 'sample') return [samplePath()];
  const uris = await vscode.window.showOpenDialog({
    title,
    defaultUri: vscode.workspace.workspaceFolders?.[0].uri,
    canSelectFiles: pick === 'files',
    canSelectFolders: pick === 'folder',
    canSelectMany: pick === 'files',
    filters: pick === 'files' ? { 'Data sets': dataFileEndings, 'All files': ['*'] } : undefined,
  });
  return answered(uris).map((uri) => uri.fsPath);
}
