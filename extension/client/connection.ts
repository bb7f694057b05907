import { setTimeout as sleep } from 'node:timers/promises';
import OpenAI, { APIConnectionError, APIError } from 'openai';
import { normaliseEndpoint } from '../domain/endpoint';
import { messageOf, UserError } from '../domain/errors';
import { transportWith } from './transport';

/** One request could not be answered. Others may be. */
export class RequestFailure extends UserError {
  constructor(
    message: string,
    /** Whether the same request may succeed later. */
    readonly transient: boolean,
  ) {
    super(message);
  }
}

/** llama.cpp refuses `n` above its slots, in some builds with status 500. */
const tooManyChoices = /n_cmpl|one completion choice/;
const timeoutMilliseconds = 3_600_000;
const attempts = 9;
/** A server that has never answered is more likely mistyped than restarting. */
const attemptsAtFirstContact = 3;

/** Seconds or a date. */
function retryAfterMilliseconds(error: unknown): number {
  const header =
    error instanceof APIError ? (error.headers as Headers | undefined)?.get('retry-after') : undefined;
  if (!header) return 0;
  return Math.min(timeoutMilliseconds, Number(header) * 1000 || Date.parse(header) - Date.now() || 0);
}

/** Talks to one server: retries what may succeed later, and words what cannot. */
export class Connection {
  readonly endpoint: string;
  retries = 0;
  private readonly client: OpenAI;
  private readonly key?: string;
  private answered = false;
  /** Retry-After speaks for the server, so it holds back every request. */
  private notBefore = 0;

  constructor(
    { endpoint, key }: { endpoint: string; key?: string },
    /** Hears of each failure that will be tried again. */
    private readonly onRetry: (cause: string) => void = () => undefined,
  ) {
    this.endpoint = normaliseEndpoint(endpoint);
    this.key = key?.trim() || undefined;
    if (/[^ -~]/.test(this.key ?? ''))
      throw new UserError('The key holds a line break or another character that no key has.');
    // The package would take whatever is left out here from OPENAI_* variables. The transport adds the real key.
    this.client = new OpenAI({
      baseURL: this.endpoint,
      apiKey: 'unused',
      fetch: transportWith(this.key),
      maxRetries: 0,
      timeout: timeoutMilliseconds,
      logLevel: 'off',
    });
  }

  async request<Result>(
    send: (client: OpenAI, signal: AbortSignal) => Promise<Result>,
    signal: AbortSignal,
  ): Promise<Result> {
    for (let attempt = 1; ; attempt++) {
      while (Date.now() < this.notBefore) await sleep(this.notBefore - Date.now(), undefined, { signal });
      signal.throwIfAborted();
      // The package never removes its listener, so each attempt has a signal of its own.
      const controller = new AbortController();
      const abort = (): void => controller.abort();
      signal.addEventListener('abort', abort);
      try {
        const result = await send(this.client, controller.signal);
        this.answered = true;
        return result;
      } catch (error) {
        signal.throwIfAborted();
        const failure = this.explain(error);
        const allowed =
          this.answered || !(error instanceof APIConnectionError) ? attempts : attemptsAtFirstContact;
        if (!(failure instanceof RequestFailure && failure.transient) || attempt >= allowed) throw failure;
        this.retries++;
        this.onRetry(failure.message);
        this.notBefore = Math.max(this.notBefore, Date.now() + retryAfterMilliseconds(error));
        await sleep(125 * 2 ** attempt * (1 - Math.random() / 4), undefined, { signal });
      } finally {
        signal.removeEventListener('abort', abort);
      }
    }
  }

  private explain(error: unknown): UserError {
    if (error instanceof RequestFailure) return error;
    const server = this.endpoint;
    // A parser's message quotes a piece of the answer, which might be a piece of the key.
    if (error instanceof SyntaxError)
      return new UserError(`${server} did not answer with JSON. Check the endpoint.`);
    const said = this.quote(error instanceof APIConnectionError ? (error.cause ?? error) : error);
    const status = error instanceof APIError ? (error.status as number | undefined) : undefined;
    if (status === undefined)
      return new RequestFailure(`${server} did not answer (${said}). Is the server running?`, true);
    if (status < 400)
      return new UserError(`${server} redirects, and no redirect is followed. Give the final address.`);
    if (status === 401 || status === 403) {
      return new UserError(
        `${server} ${this.key ? 'refused the key' : 'wants a key'} (${status}). Run "PRM Lens: Set Server Key…", or set PRM_LENS_API_KEY for the command line.`,
        'needs-server-key',
      );
    }
    if (status === 404 || status === 405)
      return new UserError(
        `${server} answered: ${said}. Check the model's name, and the endpoint, which usually ends in /v1.`,
      );
    if (/image input is not supported|not a multimodal model/.test(said))
      return new UserError(`The model at ${server} cannot take images: ${said}.`);
    const transient = (status >= 500 || [408, 409, 429].includes(status)) && !tooManyChoices.test(said);
    return new RequestFailure(`${server} answered: ${said}.`, transient);
  }

  /** Some servers repeat the request's headers, or its images, in an error. */
  private quote(error: unknown): string {
    let text = messageOf(error) || String((error as { code?: string }).code);
    for (const spelling of this.key ? [this.key, JSON.stringify(this.key).slice(1, -1)] : [])
      text = text.replaceAll(spelling, '[key]');
    return text.slice(0, 300).replace(/\s+/g, ' ').replace(/\.$/, '');
  }
}

export async function listModels(
  server: { endpoint: string; key?: string },
  signal: AbortSignal,
): Promise<string[]> {
  const { data } = await new Connection(server).request(
    (client, attempt) => client.models.list({ signal: attempt }),
    signal,
  );
  return data.map(({ id }) => id);
}
