import { APIError } from 'openai';
import PQueue from 'p-queue';
import { z } from 'zod';
import { Connection, RequestFailure } from '../../client/connection';
import { messageOf, UserError } from '../../domain/errors';

export interface ServerAccess {
  endpoint: string;
  key?: string;
}

/** On whose behalf a request is made. */
export interface Caller {
  signal: AbortSignal;
  /** Of the requests that wait, those with the highest go first. */
  priority?: number;
}

/** The server is at fault, so another may answer the same request. */
export class EndpointFailure extends UserError {
  constructor(
    message: string,
    /** Undefined where nothing answered. */
    readonly status?: number,
  ) {
    super(message);
  }
}

/** The server turned down this request, and may take others. */
export class Refusal extends UserError {}

/** vLLM answers 403 on a route that a flag would turn on. */
const noSuchRoute = [403, 404, 405, 501];
const [fewestRequests, mostRequests] = [8, 256];
/** A server that takes longer has a queue, which more requests would only put between a cancel and its effect. */
const busyMilliseconds = 2000;

/** The routes of one server. Paths start at its root, of which `/v1` is a part. */
export class ServerApi {
  readonly endpoint: string;
  /** Hears of each failure that will be tried again. */
  onRetry?: () => void;
  private readonly connection: Connection;
  private readonly root: string;
  private readonly computing = new PQueue({ concurrency: fewestRequests });
  private readonly quick = new PQueue({ concurrency: 16 });

  constructor(
    readonly access: ServerAccess,
    readonly model: string,
  ) {
    this.connection = new Connection(access, () => this.onRetry?.());
    this.endpoint = this.connection.endpoint;
    this.root = this.endpoint.replace(/\/v1$/, '');
  }

  /** For what the server answers without running the model. With no `body`, a GET. */
  ask<Reply>(path: string, body: object | undefined, shape: z.ZodType<Reply>, by: Caller): Promise<Reply> {
    return this.quick.add(async () => this.parse(path, shape, await this.send(path, body, by.signal)), by);
  }

  /** Undefined where the server has no such route. */
  async askIfOffered<Reply>(
    path: string,
    body: object | undefined,
    shape: z.ZodType<Reply>,
    { signal }: Caller,
  ): Promise<Reply | undefined> {
    const reply = await this.send(path, body, signal, noSuchRoute);
    return reply === undefined ? undefined : this.parse(path, shape, reply);
  }

  /** For what runs the model. As many are under way as keep the server busy. */
  compute<Reply>(path: string, body: object, shape: z.ZodType<Reply>, by: Caller): Promise<Reply> {
    const { computing } = this;
    return computing.add(async () => {
      const started = Date.now();
      const reply = await this.send(path, body, by.signal);
      const change = Date.now() - started < busyMilliseconds ? 1 : -1;
      computing.concurrency = Math.min(
        mostRequests,
        Math.max(fewestRequests, computing.concurrency + change),
      );
      return this.parse(path, shape, reply);
    }, by);
  }

  private parse<Reply>(path: string, shape: z.ZodType<Reply>, reply: unknown): Reply {
    const { data, error } = shape.safeParse(reply);
    if (!error) return data;
    const field = z.core.toDotPath(error.issues[0].path) || 'body';
    throw new Refusal(`${this.root}${path} answered without a valid "${field}". The server may be too old.`);
  }

  private async send(
    path: string,
    fields: object | undefined,
    signal: AbortSignal,
    absent: number[] = [],
  ): Promise<unknown> {
    const url = path.startsWith('/v1/') ? this.endpoint + path.slice(3) : this.root + path;
    const body = fields && { model: this.model, ...fields };
    let status: number | undefined;
    try {
      return await this.connection.request(
        (client, attempt) =>
          client[body ? 'post' : 'get']<unknown>(url, { body, signal: attempt }).catch((error: unknown) => {
            // An answer that is not JSON is an answer too.
            status = error instanceof APIError ? (error.status as number | undefined) : 200;
            if (!absent.includes(status ?? 0)) throw error;
          }),
        signal,
      );
    } catch (error) {
      signal.throwIfAborted();
      const refused = status === 400 || (error instanceof RequestFailure && !error.transient);
      throw refused ? new Refusal(messageOf(error)) : new EndpointFailure(messageOf(error), status);
    }
  }
}

/** Undefined where the server turns the request down, if need be only for one `cause`. */
export function unlessRefused<Result>(request: Promise<Result>, cause?: RegExp): Promise<Result | undefined> {
  return request.catch((error: unknown) => {
    if (error instanceof Refusal && (cause?.test(error.message) ?? true)) return undefined;
    throw error;
  });
}
