// Every request goes through this file. Node's own `fetch` knows no proxy, and VS Code's patch of it reaches no thread.
import { Agent, fetch, Pool, ProxyAgent, request, type Dispatcher, type Response } from 'undici';
import { messageOf } from '../domain/errors';
import { proxyRouteTo, type ProxyRoute } from './proxy-settings';

export interface RequestOptions {
  headers?: Record<string, string>;
  signal?: AbortSignal | null;
}

/** `get`, or a function that adds credentials to it. */
export type Get = (url: string, options: RequestOptions) => Promise<Response>;

const proxyAgents = new Map<string, ProxyAgent>();

/** undici reconnects without pause or end when a proxy hangs up on a tunnel, unless the error loses its code. */
function tunnelClient(origin: URL, options: object): Dispatcher {
  const pool = new Pool(origin, options);
  const connect = pool.connect.bind(pool);
  return Object.assign(pool, {
    connect: (tunnel: Dispatcher.ConnectOptions) =>
      connect(tunnel).catch((error: unknown) => Promise.reject(new Error(messageOf(error)))),
  });
}

function agentOf(route: ProxyRoute): ProxyAgent {
  const key = JSON.stringify(route);
  const tls = { rejectUnauthorized: route.strictSsl };
  const agent =
    proxyAgents.get(key) ??
    new ProxyAgent({
      uri: route.proxy.href,
      // Many proxies open a tunnel only to port 443, so plain HTTP is forwarded.
      proxyTunnel: false,
      proxyTls: tls,
      requestTls: tls,
      clientFactory: tunnelClient,
    });
  proxyAgents.set(key, agent);
  return agent;
}

/** Chooses the route anew for each request, since a redirect may lead elsewhere and the settings may change. */
const dispatcher = new Agent().compose((sendDirectly) => (options, handler) => {
  const route = proxyRouteTo(new URL(String(options.origin)));
  return route ? agentOf(route).dispatch(options, handler) : sendDirectly(options, handler);
});

/** `fetch` says only "fetch failed", and keeps the reason apart, at times two levels down. */
export function networkCause(error: unknown): string {
  return error instanceof Error && error.cause ? networkCause(error.cause) : messageOf(error);
}

/** A proxy's failure would otherwise read as the server's. */
async function namingProxy<Reply>(
  url: string,
  send: () => Promise<Reply>,
  describe: (reply: Reply) => { status: number; type: unknown },
): Promise<Reply> {
  const route = proxyRouteTo(new URL(url));
  if (!route) return send();
  const failure = (cause: string): Error =>
    new Error(`${cause}, through the proxy ${route.proxy.host}, which NO_PROXY or http.noProxy can bypass`);
  const reply = await send().catch((error: unknown) => Promise.reject(failure(networkCause(error))));
  const { status, type } = describe(reply);
  // Outside a tunnel the proxy answers in the server's place, with a web page.
  const isPage = url.startsWith('http:') && String(type).includes('html');
  if (isPage && [403, 502, 503, 504].includes(status)) throw failure(`status ${status}`);
  return reply;
}

/** Follows redirects. The Authorization header does not follow one to another origin. */
export const get: Get = (url, { headers, signal }) =>
  namingProxy(
    url,
    () => fetch(url, { headers, signal, dispatcher }),
    (reply) => ({ status: reply.status, type: reply.headers.get('content-type') }),
  );

/** Unlike `fetch`, follows no redirect, bars no port, and has no time limit once it is connected. */
export function send(
  url: string,
  options: RequestOptions & { method: Dispatcher.HttpMethod; body?: string },
): Promise<Dispatcher.ResponseData> {
  return namingProxy(
    url,
    () =>
      new Promise<Dispatcher.ResponseData>((resolve, reject) => {
        // `request` heeds the signal only once it is connected.
        options.signal?.addEventListener('abort', () => reject(options.signal?.reason as Error));
        request(url, { ...options, dispatcher, headersTimeout: 0, bodyTimeout: 0 }).then(resolve, reject);
      }),
    (reply) => ({ status: reply.statusCode, type: reply.headers['content-type'] }),
  );
}
