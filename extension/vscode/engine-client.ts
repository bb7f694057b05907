import { Worker } from 'node:worker_threads';
import * as vscode from 'vscode';
import { messageOf, UserError } from '../domain/errors';
import type { Job } from '../domain/job';
import { bundlePath } from '../platform/folders';
import type { CallName, ParamsOf, ResultOf } from '../protocol/api';
import type { EngineStart } from '../protocol/calls/workspace';
import { connect, type Client, type Request } from '../protocol/channel';
import type { Notice } from '../protocol/notices';
import { plainText, withProgress } from './feedback';
import { log, logCall, logError } from './log';
import { readProxySettings } from './proxy-settings';
import { readSettings } from './settings';

/** Typed calls to the engine, about one editor or about none. */
export class Caller {
  constructor(
    private readonly send: Client['request'],
    private readonly editor?: string,
  ) {}

  call<Name extends CallName>(
    name: Name,
    params: ParamsOf<Name>,
    job?: Partial<Job>,
  ): Promise<ResultOf<Name>> {
    return this.send({ name, params, editor: this.editor }, job) as Promise<ResultOf<Name>>;
  }

  /** A call that may take long: it shows progress, and can be cancelled. */
  run<Name extends CallName>(title: string, name: Name, params: ParamsOf<Name>): Promise<ResultOf<Name>> {
    return withProgress(title, (job) => this.call(name, params, job));
  }
}

/** Owns the engine's thread, which starts on first use. */
export class EngineClient {
  private running?: { worker: Worker; client: Client };
  private failure?: Error;
  private readonly notices = new vscode.EventEmitter<Notice>();
  readonly onNotice = this.notices.event;

  constructor(private readonly places: Omit<EngineStart, 'settings' | 'proxy'>) {}

  readonly request = (request: Request, job?: Partial<Job>): Promise<unknown> =>
    this.failure
      ? Promise.reject(this.failure)
      : logCall(request.name, (this.running ??= this.start()).client.request(request, job));

  async reconfigure(): Promise<void> {
    if (this.running) await new Caller(this.request).call('workspace.configure', readSettings());
  }

  async reconfigureProxy(): Promise<void> {
    if (this.running) await new Caller(this.request).call('workspace.configureProxy', readProxySettings());
  }

  async stop(): Promise<void> {
    if (!this.running || this.failure) return;
    await new Caller(this.request).call('workspace.close', {});
    await this.running.worker.terminate();
  }

  private start(): { worker: Worker; client: Client } {
    const workerData: EngineStart = { ...this.places, settings: readSettings(), proxy: readProxySettings() };
    const worker = new Worker(bundlePath('engine.js'), {
      workerData,
      execArgv: [],
      resourceLimits: { maxYoungGenerationSizeMb: 8 },
    });
    const client = connect(
      { post: (message) => worker.postMessage(message), on: (listener) => worker.on('message', listener) },
      (notice) => {
        if (notice.kind === 'log') log().info(notice.text);
        else if (notice.kind === 'warning') void vscode.window.showWarningMessage(plainText(notice.text));
        else this.notices.fire(notice);
      },
    );
    worker.on('error', (error) => {
      logError(error, 'The engine');
      this.failure = new UserError(
        `PRM Lens stopped (${messageOf(error)}). Saved labels are safe. Reload the window to go on.`,
      );
      client.close(this.failure);
      void vscode.window.showErrorMessage(this.failure.message, 'Reload Window').then(async (choice) => {
        if (choice) await vscode.commands.executeCommand('workbench.action.reloadWindow');
      });
    });
    return { worker, client };
  }
}
