import * as vscode from 'vscode';

const scheme = 'prm-lens-line';
const texts = new Map<string, string>();
let count = 0;

/** A line opens as a read-only document, since its file may be too large for a text editor, and must not be edited. */
export function registerRawLines(): vscode.Disposable {
  return vscode.Disposable.from(
    vscode.workspace.registerTextDocumentContentProvider(scheme, {
      provideTextDocumentContent: (uri) => texts.get(uri.query) ?? 'Open this line again from its rollout.',
    }),
    vscode.workspace.onDidCloseTextDocument(({ uri }) => uri.scheme === scheme && texts.delete(uri.query)),
  );
}

export async function showRawLine(title: string, text: string): Promise<void> {
  const query = `${Date.now()}-${count++}`;
  texts.set(query, text);
  await vscode.window.showTextDocument(vscode.Uri.from({ scheme, path: `/${title}.json`, query }), {
    viewColumn: vscode.ViewColumn.Beside,
  });
}
