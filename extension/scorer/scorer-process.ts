import { fork, type ChildProcess } from 'node:child_process';
import { createBirpc, type BirpcReturn } from 'birpc';
import { UserError } from '../domain/errors';
import type { Job } from '../domain/job';
import { bundlePath } from '../platform/folders';
import type { ScorerChild, ScorerParent } from '../protocol/scorer-child';
import type { ModelFiles } from './model';

export interface ProcessOptions {
  env: NodeJS.ProcessEnv;
  /** A Node.js to use in place of the one that runs this code. */
  nodePath?: string;
  report: Job['report'];
}

/** onnxruntime blocks its thread and can abort its process, so it gets a process of its own. */
export class ScorerProcess {
  readonly calls: BirpcReturn<ScorerChild<ModelFiles>, ScorerParent>;
  /** The end of what the process has written to standard error. */
  log = '';
  private readonly child: ChildProcess;

  constructor({ env, nodePath, report }: ProcessOptions) {
    const child = fork(bundlePath('scorer-child.js'), {
      execPath: nodePath || undefined,
      execArgv: [],
      serialization: 'advanced',
      stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
      env: { ...process.env, ...env, ELECTRON_RUN_AS_NODE: '1', ORT_DISABLE_TELEMETRY: '1' },
    });
    this.child = child;
    this.calls = createBirpc<ScorerChild<ModelFiles>, ScorerParent>(
      { report },
      {
        // A send that fails is followed by the exit, which says more.
        post: (message: object) => child.send(message, () => undefined),
        on: (listener) => child.on('message', listener),
        timeout: -1,
      },
    );

    child.stderr
      ?.setEncoding('utf8')
      .on('data', (text: string) => (this.log = (this.log + text).slice(-4000)));
    child.on('error', (error) =>
      this.calls.$close(new UserError(`The scorer could not start: ${error.message}`)),
    );
    child.on('close', (code, signal) => {
      const cause =
        signal === 'SIGKILL'
          ? 'it was killed, most likely for lack of memory (int8 needs the least)'
          : (/^.*(error|not found).*$/im.exec(this.log)?.[0] ?? signal ?? `exit code ${code}`);
      this.calls.$close(new UserError(`The scorer stopped: ${cause.trim().slice(0, 300)}.`));
    });
  }

  get alive(): boolean {
    return !this.calls.$closed;
  }

  /** Calls that are still open fail with `reason`. */
  stop(reason: Error = new DOMException('The scorer was closed.', 'AbortError')): void {
    this.calls.$close(reason);
    this.child.kill();
  }
}
