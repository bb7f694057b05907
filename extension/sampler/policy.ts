import { setMaxListeners } from 'node:events';
import PQueue from 'p-queue';
import type { Completion } from '../domain/continuations';
import { UserError } from '../domain/errors';
import type { ServerOptions } from '../domain/sampling-options';
import type { Usage } from '../protocol/calls/sampling';
import { chat, type ChatReply, type UserTurn } from './chat';
import { Connection, RequestFailure } from '../client/connection';
import { checkServer, type ServerTraits } from './server-check';

export interface SampleRequest {
  user: UserTurn;
  soFar?: string;
  count: number;
  /** Lower goes first, so that a question is finished while the server still has its prefix in its cache. */
  order: number;
}

/** After this many requests in a row have used up their retries, the server is taken to be down. */
const failuresInARow = 4;

/** Waits for all, and only then throws the first failure, so that no work outlives its caller. */
export async function allEnded(work: Promise<unknown>[]): Promise<void> {
  const failed = (await Promise.allSettled(work)).find((outcome) => outcome.status === 'rejected');
  if (failed) throw failed.reason;
}

/** The policy model on a server that has been checked, behind a bounded queue of requests. */
export class Policy {
  /** Aborted when the job is cancelled or cannot go on. */
  readonly signal: AbortSignal;
  /** Why a request is being retried, until one is answered. */
  trouble?: string;
  private readonly stopper = new AbortController();
  private readonly connection: Connection;
  private readonly queue: PQueue;
  private readonly counts = { requests: 0, promptTokens: 0, completionTokens: 0 };
  private failures = 0;
  traits: ServerTraits = { model: '', echoes: false, choices: 1 };

  private constructor(
    readonly options: ServerOptions,
    cancelled: AbortSignal,
  ) {
    this.signal = AbortSignal.any([cancelled, this.stopper.signal]);
    setMaxListeners(0, this.signal);
    this.connection = new Connection(options, (cause) => (this.trouble = cause));
    this.queue = new PQueue({ concurrency: options.concurrency });
  }

  static async connect(options: ServerOptions, choicesWanted: number, signal: AbortSignal): Promise<Policy> {
    const policy = new Policy(options, signal);
    policy.traits = await checkServer(policy.connection, options.model, choicesWanted, policy.signal);
    return policy;
  }

  get usage(): Usage {
    return { ...this.counts, retries: this.connection.retries };
  }

  /** The requests that `count` samples take when all goes well. */
  requestsFor(count: number): number {
    return Math.ceil(count / this.traits.choices);
  }

  stop(cause: unknown): void {
    this.stopper.abort(cause);
  }

  /** Hands over exactly `count` completions, as they arrive, or throws. */
  async sample(request: SampleRequest, receive: (completions: Completion[]) => void): Promise<void> {
    const { choices } = this.traits;
    await allEnded(
      Array.from({ length: this.requestsFor(request.count) }, async (_, at) => {
        for (let missing = Math.min(choices, request.count - at * choices); missing > 0;) {
          const completions = await this.queue.add(() => this.send(request, missing), {
            priority: -request.order,
          });
          missing -= completions.length;
          receive(completions);
        }
      }),
    );
  }

  private async send({ user, soFar }: SampleRequest, choices: number): Promise<Completion[]> {
    const { model, maxTokens, temperature } = this.options;
    let reply: ChatReply;
    try {
      reply = await chat(
        this.connection,
        { model, user, soFar, choices, maxTokens, temperature },
        this.signal,
      );
      if (reply.model && reply.model !== this.traits.model)
        throw new UserError(
          `The server now answers with ${reply.model}, not ${this.traits.model}, and counts of two models are never merged.`,
        );
    } catch (error) {
      if (!(error instanceof RequestFailure)) this.stop(error);
      else if (error.transient && ++this.failures >= failuresInARow) this.stop(new UserError(error.message));
      throw error;
    }
    this.failures = 0;
    this.trouble = undefined;
    this.counts.requests++;
    this.counts.promptTokens += reply.promptTokens ?? 0;
    this.counts.completionTokens += reply.completionTokens ?? 0;
    if (soFar === undefined || !this.traits.echoes) return reply.completions;
    // The echo may have lost the white space that the turn began with.
    const echo = soFar.trimStart();
    return reply.completions.map(({ text, cutOff }) => ({
      text: text.trimStart().startsWith(echo) ? text.trimStart().slice(echo.length) : text,
      cutOff,
    }));
  }
}
