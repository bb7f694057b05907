import * as vscode from 'vscode';
import { packViewType } from '../manifest/evalset';

/** Lets a click on a pack open it. Its own tab lasts only until the annotator's assignment is open. */
export function registerPackEditor(): vscode.Disposable {
  return vscode.window.registerCustomEditorProvider(packViewType, {
    openCustomDocument: (uri) => ({ uri, dispose: () => undefined }),
    resolveCustomEditor({ uri }, panel) {
      void vscode.commands.executeCommand('prmLens.openPack', uri).then(() => {
        panel.dispose();
        // Closing this tab may take the focus from the new editor, whose keys would then wait for a click.
        return vscode.commands.executeCommand('workbench.action.focusActiveEditorGroup');
      });
    },
  });
}
