import * as vscode from 'vscode';
import { isCancellation, messageOf } from '../domain/errors';
import type { Job } from '../domain/job';
import { progressWriter } from '../domain/progress-text';
import { logError } from './log';

/** A notification turns `[text](command:…)` into a link, and messages quote users' files. */
export function plainText(message: string): string {
  return message.replaceAll('](', '] (');
}

export function showError(error: unknown): void {
  logError(error);
  if (!isCancellation(error)) void vscode.window.showErrorMessage(plainText(messageOf(error)));
}

/** VS Code hides a fourth toast in quick succession, so a flash of progress could cost the user the result. */
const progressDelayMilliseconds = 800;

/** Runs work, and if it takes a while shows a notification with progress, time left and a Cancel button. */
export async function withProgress<Result>(
  title: string,
  work: (job: Job) => Promise<Result>,
): Promise<Result> {
  const controller = new AbortController();
  const write = progressWriter(Date.now);
  const latest = { message: '', percent: 0 };
  let redraw = (): void => undefined;
  const running = work({
    signal: controller.signal,
    report(progress) {
      latest.message = plainText(write(progress));
      if (progress.total > 0) latest.percent = (100 * progress.done) / progress.total;
      redraw();
    },
  });
  const options = {
    title: plainText(title),
    location: vscode.ProgressLocation.Notification,
    cancellable: true,
  };
  const timer = setTimeout(() => {
    void vscode.window.withProgress(options, (bar, token) => {
      token.onCancellationRequested(() => controller.abort());
      let shown = 0;
      redraw = () => {
        bar.report({ message: latest.message, increment: latest.percent - shown });
        shown = latest.percent;
      };
      redraw();
      // The caller reports a failure.
      return running.catch(() => undefined);
    });
  }, progressDelayMilliseconds);
  return running.finally(() => clearTimeout(timer));
}

/** Ends a command quietly when the user dismisses a prompt: `const name = answered(await showInputBox())`. */
export function answered<Answer>(answer: Answer | undefined): Answer {
  if (answer === undefined) throw new DOMException('Dismissed', 'AbortError');
  return answer;
}
