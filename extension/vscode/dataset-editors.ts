import { statSync } from 'node:fs';
import * as vscode from 'vscode';
import { UserError } from '../domain/errors';
import { datasetName } from '../domain/wording';
import { editorViewType } from '../manifest/declarations';
import { samplePath } from '../platform/folders';
import { DatasetEditor } from './dataset-editor';
import { pickDatasetPaths } from './dataset-picker';
import type { EngineClient } from './engine-client';

/** A folder, or several files, has no file of its own for an editor to stand on. */
const scheme = 'prm-lens';

function uriOf(paths: string[]): vscode.Uri {
  if (paths.length === 1 && statSync(paths[0], { throwIfNoEntry: false })?.isFile())
    return vscode.Uri.file(paths[0]);
  if (paths[0] === samplePath()) return vscode.Uri.from({ scheme, path: '/Sample (synthetic)' });
  return vscode.Uri.from({ scheme, path: `/${datasetName(paths)}`, query: JSON.stringify(paths) });
}

function pathsOf(uri: vscode.Uri): string[] {
  if (uri.scheme === 'file') return [uri.fsPath];
  if (uri.scheme !== scheme)
    throw new UserError("PRM Lens reads files on this machine's disk. Save this one there first.");
  // The sample moves with each update of the extension.
  return uri.query ? (JSON.parse(uri.query) as string[]) : [samplePath()];
}

export class DatasetEditors implements vscode.CustomReadonlyEditorProvider {
  /** The last one is the one that was last active. */
  private editors: DatasetEditor[] = [];
  private readonly resolved = new vscode.EventEmitter<void>();
  private count = 0;

  constructor(private readonly engine: EngineClient) {}

  register(): vscode.Disposable {
    return vscode.window.registerCustomEditorProvider(editorViewType, this, {
      webviewOptions: { retainContextWhenHidden: true },
    });
  }

  openCustomDocument(uri: vscode.Uri): vscode.CustomDocument {
    return { uri, dispose: () => undefined };
  }

  resolveCustomEditor({ uri }: vscode.CustomDocument, panel: vscode.WebviewPanel): void {
    const editor = new DatasetEditor(this.engine, String(++this.count), pathsOf(uri), panel);
    const others = (): DatasetEditor[] => this.editors.filter((each) => each !== editor);
    this.editors.push(editor);
    panel.onDidChangeViewState(() => panel.active && (this.editors = [...others(), editor]));
    panel.onDidDispose(() => (this.editors = others()));
    this.resolved.fire();
  }

  /** The data set that commands act on, if any is open. */
  get active(): DatasetEditor | undefined {
    return this.editors.at(-1);
  }

  /** The active data set. Where none is open, the user is asked for one. */
  async require(): Promise<DatasetEditor> {
    return this.active ?? this.open(await pickDatasetPaths());
  }

  async open(unordered: string[]): Promise<DatasetEditor> {
    const paths = [...unordered].sort();
    const find = (): DatasetEditor | undefined =>
      this.editors.find((editor) => editor.paths.join('\n') === paths.join('\n'));
    await vscode.commands.executeCommand('vscode.openWith', uriOf(paths), editorViewType, { preview: false });
    const editor =
      find() ??
      (await new Promise<DatasetEditor | undefined>((resolve) => {
        const listening = this.resolved.event(() => find() && resolve(find()));
        setTimeout(() => resolve(void listening.dispose()), 30_000);
      }));
    if (!editor) throw new UserError(`${paths[0]} could not be opened.`);
    return editor;
  }
}
