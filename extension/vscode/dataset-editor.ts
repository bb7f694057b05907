import * as vscode from 'vscode';
import { z } from 'zod';
import { UserError } from '../domain/errors';
import { datasetName } from '../domain/wording';
import { commands } from '../manifest';
import { serve, type Server } from '../protocol/channel';
import { hostRequests, type Notice, type ViewTarget } from '../protocol/notices';
import { Caller, type EngineClient } from './engine-client';
import { logError } from './log';
import { plainText } from './feedback';
import { loadPage } from './webview-page';

const commandRequest = z.object({ id: z.enum(Object.keys(commands)), argument: z.unknown().optional() });

/** One open data set: its webview, and calls to the engine about it. */
export class DatasetEditor extends Caller {
  private readonly server: Server;
  /** Notices wait here until the page listens. */
  private waiting: Notice[] | undefined = [];

  constructor(
    engine: EngineClient,
    id: string,
    /** The files and folders that the user opened. */
    readonly paths: string[],
    readonly panel: vscode.WebviewPanel,
  ) {
    super(engine.request, id);
    const { webview } = panel;
    this.server = serve(
      {
        post: (message) => void webview.postMessage(message),
        on: (listener) => webview.onDidReceiveMessage(listener),
      },
      async ({ name, params }, job) => {
        if (name === hostRequests.ready) return this.takeWaiting();
        if (name === hostRequests.command) {
          const command = commandRequest.parse(params);
          return void (await vscode.commands.executeCommand(`prmLens.${command.id}`, command.argument));
        }
        return engine.request({ name, params, editor: id, fromView: true }, job);
      },
    );
    const listening = engine.onNotice((notice) => {
      if (notice.kind === 'changed' && (notice.editor ?? id) === id && !this.waiting)
        this.server.notify(notice);
    });
    panel.onDidChangeViewState(() => this.server.notify({ kind: 'visibility', visible: panel.visible }));
    panel.onDidDispose(() => {
      listening.dispose();
      this.server.close();
      this.call('editor.close', { editor: id }).catch(logError);
      void this.saveFailedEdits(id);
    });
    this.call('editor.open', { editor: id, paths }).catch(logError);
    loadPage(webview);
  }

  /** Brings the editor forward, at a tab or a filter. */
  show(target: ViewTarget): void {
    this.tell({ kind: 'show', target });
  }

  tell(notice: Notice): void {
    this.panel.reveal();
    if (this.waiting) this.waiting.push(notice);
    else this.server.notify(notice);
  }

  /** The page that offered to try them again has gone. */
  private async saveFailedEdits(editor: string): Promise<void> {
    try {
      await this.call('labels.retry', { editor });
    } catch (error) {
      if (!(error instanceof UserError)) return logError(error);
      const message = `Some labels of ${datasetName(this.paths)} are not saved, and will be lost when this window closes. ${error.message}`;
      if (await vscode.window.showErrorMessage(plainText(message), 'Try Again'))
        await this.saveFailedEdits(editor);
    }
  }

  private takeWaiting(): Notice[] {
    const notices = this.waiting ?? [];
    this.waiting = undefined;
    return notices;
  }
}
