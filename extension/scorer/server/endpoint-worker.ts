import { setMaxListeners } from 'node:events';
import { isDeepStrictEqual } from 'node:util';
import { messageOf, UserError } from '../../domain/errors';
import type { ScoreOutcome } from '../../domain/score-set';
import type { Batch } from '../../protocol/scorer-child';
import { probeRollout, type Endpoint } from './endpoint';
import type { Question } from './routes/route';
import { describeModel } from './served-model';
import { EndpointFailure, ServerApi } from './server-api';

const checkMilliseconds = 30_000;
/** A server that restarts, or is very busy, may miss a check or two. */
const missesAllowed = 2;

/** Scores questions on one endpoint, until that fails. */
export class EndpointWorker {
  /** The questions under way. */
  load = 0;
  /** Why it takes no more. */
  failure?: string;
  private readonly requests = new Set<AbortController>();
  private readonly timer = setInterval(() => void this.watch(), checkMilliseconds).unref();
  private checking?: Promise<string | undefined>;
  private resuming?: Promise<void>;
  private misses = 0;
  private idleSince = Date.now();

  constructor(
    private readonly endpoint: Endpoint,
    /** Whether another endpoint could take over, which is quicker than waiting for this one to return. */
    hasStandIn: () => boolean,
  ) {
    endpoint.api.onRetry = () => {
      if (hasStandIn()) void this.stopIfFaulty(hasStandIn);
    };
  }

  /** Undefined where the endpoint failed, which says nothing about the rollouts. */
  async score(rollouts: Batch['rollouts'], asked: Question): Promise<ScoreOutcome[] | undefined> {
    const controller = new AbortController();
    const cancel = (): void => controller.abort();
    setMaxListeners(0, controller.signal);
    asked.signal.addEventListener('abort', cancel);
    this.requests.add(controller);
    // Between two jobs, the server may have been started again with another checkpoint.
    if (this.load++ === 0 && Date.now() - this.idleSince > 1000) this.resuming = this.stopIfFaulty();
    try {
      await this.resuming;
      const question = { ...asked, signal: controller.signal };
      return await Promise.all(rollouts.map((rollout) => this.outcomeOf(rollout, question)));
    } catch (error) {
      asked.signal.throwIfAborted();
      if (error instanceof EndpointFailure) this.stop(error.message);
      if (this.failure === undefined) throw error;
      return undefined;
    } finally {
      // A rollout that failed at one step may have others on their way.
      cancel();
      asked.signal.removeEventListener('abort', cancel);
      this.requests.delete(controller);
      if (--this.load === 0) this.idleSince = Date.now();
    }
  }

  stop(cause: string): void {
    this.failure ??= cause;
    clearInterval(this.timer);
    for (const controller of this.requests) controller.abort();
  }

  private async outcomeOf(rollout: Batch['rollouts'][number], question: Question): Promise<ScoreOutcome> {
    try {
      return { scores: await this.endpoint.score(rollout, question) };
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      if (error instanceof EndpointFailure) {
        if ((error.status ?? 0) < 500) throw error;
        // If the server still scores the probe, it is this rollout that it fails on.
        await this.endpoint.score(probeRollout, { ...question, pictures: [], growth: undefined });
      }
      return { error: error.message };
    }
  }

  private async stopIfFaulty(mayStop = () => true): Promise<void> {
    const fault = await this.check();
    if (fault && mayStop()) this.stop(fault);
  }

  /** A server whose machine is gone closes no connection, so its requests would wait for an hour. */
  private async watch(): Promise<void> {
    const fault = this.load > 0 ? await this.check() : undefined;
    this.misses = fault ? this.misses + 1 : 0;
    if (fault && this.misses > missesAllowed) this.stop(fault);
  }

  /** What is wrong with the server, if anything. A new connection gives up sooner than one that has had answers. */
  private check(): Promise<string | undefined> {
    const { api, served } = this.endpoint;
    const signal = AbortSignal.timeout(checkMilliseconds);
    return (this.checking ??= describeModel(new ServerApi(api.access, api.model), { signal })
      .then(
        (now) => (isDeepStrictEqual(now, served) ? undefined : `${api.endpoint} now serves another model.`),
        (error) => (signal.aborted ? `${api.endpoint} has stopped answering.` : messageOf(error)),
      )
      .finally(() => (this.checking = undefined)));
  }
}
