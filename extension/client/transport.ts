import { send } from '../platform/network';

/**
 * Carries the `openai` package's requests. `fetch` gives up on an answer after five minutes, which a busy server
 * exceeds. This follows no redirect, and sends no header that the package took from the environment.
 */
export function transportWith(key: string | undefined): typeof fetch {
  const headers = { 'content-type': 'application/json', ...(key && { authorization: `Bearer ${key}` }) };
  return async (address, { method = 'GET', body, signal } = {}) => {
    const reply = await send(address as string, {
      method: method as 'GET' | 'POST',
      headers,
      body: body as string | undefined,
      signal,
    });
    const retryAfter = reply.headers['retry-after']?.toString();
    // Read here, so that a connection that drops in mid-answer fails as a connection.
    return new Response(await reply.body.arrayBuffer(), {
      status: reply.statusCode,
      headers: { 'content-type': 'application/json', ...(retryAfter && { 'retry-after': retryAfter }) },
    });
  };
}
