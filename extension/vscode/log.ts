import * as vscode from 'vscode';
import { isCancellation, UserError } from '../domain/errors';
import { failureLine } from '../domain/log-lines';

// Users attach this log to bug reports, so it has the names of calls, and never their parameters or messages.

let channel: vscode.LogOutputChannel | undefined;
const logged = new WeakSet<object>();
const jobMilliseconds = 1000;

export function log(): vscode.LogOutputChannel {
  return (channel ??= vscode.window.createOutputChannel('PRM Lens', { log: true }));
}

export function logError(error: unknown, subject = 'PRM Lens'): void {
  if (isCancellation(error) || logged.has(Object(error) as object)) return;
  logged.add(Object(error) as object);
  log()[error instanceof UserError ? 'warn' : 'error'](`${subject} ${failureLine(error)}`);
}

/** Every failure is logged, and the start and the end of a call that takes long enough to be a job. */
export async function logCall<Result>(name: string, running: Promise<Result>): Promise<Result> {
  const start = Date.now();
  const timer = setTimeout(() => log().info(`${name} is running`), jobMilliseconds);
  const logEnd = (outcome: string): void => {
    const milliseconds = Date.now() - start;
    if (milliseconds >= jobMilliseconds)
      log().info(`${name} ${outcome} after ${(milliseconds / 1000).toFixed(1)} s`);
  };
  try {
    const result = await running;
    logEnd('finished');
    return result;
  } catch (error) {
    logEnd(isCancellation(error) ? 'was cancelled' : 'stopped');
    logError(error, name);
    throw error;
  } finally {
    clearTimeout(timer);
  }
}
