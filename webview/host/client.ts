import type { Job } from '../../extension/domain/job';
import type { CommandId } from '../../extension/manifest';
import type { CallName, ParamsOf, ResultOf } from '../../extension/protocol/api';
import { connect } from '../../extension/protocol/channel';
import { hostRequests, type Notice } from '../../extension/protocol/notices';

declare function acquireVsCodeApi(): { postMessage: (message: unknown) => void };

const vscode = acquireVsCodeApi();
const listeners = new Set<(notice: Notice) => void>();
const client = connect(
  {
    post: (message) => vscode.postMessage(message),
    on: (listener) => window.addEventListener('message', (event) => void listener(event.data)),
  },
  (notice) => listeners.forEach((listener) => listener(notice)),
);

export function call<Name extends CallName>(
  name: Name,
  params: ParamsOf<Name>,
  job?: Partial<Job>,
): Promise<ResultOf<Name>> {
  return client.request({ name, params }, job) as Promise<ResultOf<Name>>;
}

/** Runs one of the extension's commands, for whatever needs a dialog or a path. The host shows its errors. */
export function runCommand(id: CommandId, argument?: unknown): void {
  void client.request({ name: hostRequests.command, params: { id, argument } });
}

/** Returns the function that stops listening. */
export function onNotice(listener: (notice: Notice) => void): () => void {
  listeners.add(listener);
  return () => void listeners.delete(listener);
}

/** Tells the host that the page listens, and gives what the host had to say before that. */
export function announceReady(): Promise<Notice[]> {
  return client.request({ name: hostRequests.ready, params: {} }) as Promise<Notice[]>;
}
