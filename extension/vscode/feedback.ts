import * as vscode from 'vscode';
import { isCancellation, messageOf, UserError } from '../domain/errors';
import type { Job } from '../domain/job';
import { progressWriter } from '../domain/progress-text';

let log: vscode.LogOutputChannel | undefined;

/** A notification turns `[text](command:…)` into a link, and messages quote users' files. */
export function plainText(message: string): string {
  return message.replaceAll('](', '] (');
}

export function logError(error: unknown): void {
  if (isCancellation(error) || error instanceof UserError) return;
  (log ??= vscode.window.createOutputChannel('PRM Lens', { log: true })).error(
    error instanceof Error ? error : String(error),
  );
}

export function showError(error: unknown): void {
  logError(error);
  if (!isCancellation(error)) void vscode.window.showErrorMessage(plainText(messageOf(error)));
}

/** Runs work under a notification with progress, time left and a Cancel button. */
export async function withProgress<Result>(
  title: string,
  work: (job: Job) => Promise<Result>,
): Promise<Result> {
  return vscode.window.withProgress(
    { title: plainText(title), location: vscode.ProgressLocation.Notification, cancellable: true },
    (bar, token) => {
      const controller = new AbortController();
      token.onCancellationRequested(() => controller.abort());
      const write = progressWriter(Date.now);
      let shown = 0;
      return work({
        signal: controller.signal,
        report(progress) {
          const percent = progress.total > 0 ? (100 * progress.done) / progress.total : shown;
          bar.report({ message: plainText(write(progress)), increment: percent - shown });
          shown = percent;
        },
      });
    },
  );
}

/** Ends a command quietly when the user dismisses a prompt: `const name = answered(await showInputBox())`. */
export function answered<Answer>(answer: Answer | undefined): Answer {
  if (answer === undefined) throw new DOMException('Dismissed', 'AbortError');
  return answer;
}
