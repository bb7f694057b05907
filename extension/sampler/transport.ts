import { request as requestHttp, type IncomingMessage } from 'node:http';
import { request as requestHttps } from 'node:https';
import { buffer } from 'node:stream/consumers';

/**
 * Carries the `openai` package's requests. Node's own `fetch` gives up on an answer after five minutes, which a
 * busy server exceeds. This follows no redirect, and sends no header that the package took from the environment.
 */
export function transportWith(key: string | undefined): typeof fetch {
  const headers = { 'content-type': 'application/json', ...(key && { authorization: `Bearer ${key}` }) };
  return async (address, { method, body, signal } = {}) => {
    const url = new URL(address as string);
    const send = url.protocol === 'https:' ? requestHttps : requestHttp;
    const reply = await new Promise<IncomingMessage>((resolve, reject) =>
      send(url, { method, headers, signal: signal ?? undefined }, resolve)
        .on('error', reject)
        .end(body),
    );
    const retryAfter = reply.headers['retry-after'];
    // Read here, so that a connection that drops in mid-answer fails as a connection.
    return new Response(await buffer(reply), {
      status: reply.statusCode,
      headers: { 'content-type': 'application/json', ...(retryAfter && { 'retry-after': retryAfter }) },
    });
  };
}
