import { randomUUID } from 'node:crypto';
import * as vscode from 'vscode';
import { bundlePath } from '../platform/folders';

/** The page can load its own bundle and nothing else. Images reach it as bytes, in messages. */
export function loadPage(webview: vscode.Webview): void {
  const root = vscode.Uri.file(bundlePath('webview'));
  const address = (name: string): string => webview.asWebviewUri(vscode.Uri.joinPath(root, name)).toString();
  const nonce = randomUUID();
  const policy = [
    "default-src 'none'",
    `script-src 'nonce-${nonce}'`,
    // The toolkit and the charts write style elements.
    `style-src ${webview.cspSource} 'unsafe-inline'`,
    `font-src ${webview.cspSource} data:`,
    'img-src blob:',
  ];
  webview.options = { enableScripts: true, localResourceRoots: [root] };
  webview.html = `<!doctype html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${policy.join('; ')}">
    <title>PRM Lens</title>
    <link rel="stylesheet" href="${address('webview.css')}">
  </head>
  <body>
    <div id="root"></div>
    <script type="module" nonce="${nonce}" src="${address('webview.js')}"></script>
  </body>
</html>`;
}
