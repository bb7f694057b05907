import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { projectRoot } from './data';
import { tempFolder } from './temp';

export const cliPath = join(projectRoot, 'dist/cli.js');

export interface CliOptions {
  /** Defaults to an empty folder, so that no test finds a project by accident. */
  cwd?: string;
  env?: Record<string, string>;
  input?: string;
  node?: string;
  /** Another copy than the one in dist/. */
  cli?: string;
}

/** Starts the built `prm-lens`, for tests that signal it. */
export function startCli(
  args: string[],
  { cwd, env, input, node = process.execPath, cli = cliPath }: CliOptions = {},
) {
  const child = spawn(node, [cli, ...args], {
    cwd: cwd ?? tempFolder(),
    env: { ...process.env, ...env },
  });
  child.stdin.end(input);
  const result = Promise.all([text(child.stdout), text(child.stderr), once(child, 'exit')]).then(
    ([stdout, stderr, [code, signal]]) => ({ code: code as number | null, signal, stdout, stderr }),
  );
  return { child, result };
}

/** Runs the built `prm-lens` to its end. A failure is an exit code, not an exception. */
export const runCli = (args: string[], options?: CliOptions) => startCli(args, options).result;
