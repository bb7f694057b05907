import { availableParallelism } from 'node:os';
import workerpool, { type Pool } from 'workerpool';
import { UserError } from '../domain/errors';
import { bundlePath } from '../platform/folders';
import type { CorpusTasks } from './worker';

/** More threads than this gain little from one disk, and each costs memory. */
const workerCount = Math.min(availableParallelism(), 8);
const idleMilliseconds = 2000;

type Tasks = Record<string, (input: never) => unknown>;

/** Threads that run one bundle's tasks. They start on first use, and end when they have been idle a while. */
export class Workers<Offered extends Tasks> {
  private pool?: Pool;
  private users = 0;
  private idleTimer?: NodeJS.Timeout;

  constructor(private readonly bundle: string) {}

  /** Yields results in the order of the inputs, working only a little ahead, so leaving the loop stops the work. */
  async *map<Name extends keyof Offered & string, Input extends Parameters<Offered[Name]>[0]>(
    name: Name,
    inputs: Iterable<Input>,
    signal: AbortSignal,
  ): AsyncGenerator<[Awaited<ReturnType<Offered[Name]>>, Input]> {
    type Outcome = [Awaited<ReturnType<Offered[Name]>>, Input];
    clearTimeout(this.idleTimer);
    this.users++;
    const running: Promise<Outcome>[] = [];
    try {
      for (const input of inputs) {
        signal.throwIfAborted();
        const outcome = this.run(name, input).then((result) => [result, input] as Outcome);
        // A later task may fail while an earlier one is awaited.
        outcome.catch(() => undefined);
        if (running.push(outcome) > 2 * workerCount) yield await (running.shift() as Promise<Outcome>);
      }
      for (const outcome of running) {
        signal.throwIfAborted();
        yield await outcome;
      }
    } finally {
      if (--this.users === 0) this.idleTimer = setTimeout(() => this.stop(), idleMilliseconds).unref();
    }
  }

  /** Starts threads ahead of their work, so that they load while the caller does. */
  warmUp(): void {
    for (let thread = 0; thread < Math.min(workerCount, 2); thread++)
      this.run('methods', []).catch(() => undefined);
  }

  private started(): Pool {
    return (this.pool ??= workerpool.pool(bundlePath(this.bundle), {
      maxWorkers: workerCount,
      workerType: 'thread',
      // Tasks keep little alive, and a heap that is free to grow holds on to 50 MB a thread.
      workerThreadOpts: { resourceLimits: { maxYoungGenerationSizeMb: 8 } },
    }));
  }

  private async run(name: string, input: unknown): Promise<unknown> {
    try {
      return (await this.started().exec(name, [input])) as unknown;
    } catch (error) {
      if (!(error instanceof Error) || error.name !== 'UserError') throw error;
      throw new UserError(error.message, (error as UserError).code);
    }
  }

  private stop(): void {
    void this.pool?.terminate();
    this.pool = undefined;
  }
}

export const corpusWorkers = new Workers<CorpusTasks>('corpus-worker.js');
