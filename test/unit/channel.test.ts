import { EventEmitter } from 'node:events';
import { expect, test } from 'vitest';
import { codeOf, UserError } from '../../extension/domain/errors';
import { connect, serve } from '../../extension/protocol/channel';

/** As a webview's messages are, these are JSON. */
function clientOf(answer: Parameters<typeof serve>[1]) {
  const wire = new EventEmitter();
  const end = (own: string, other: string) => ({
    post: (message: unknown) => wire.emit(other, JSON.parse(JSON.stringify(message))),
    on: (listener) => wire.on(own, listener),
  });
  serve(end('server', 'client'), answer);
  return connect(end('client', 'server'), () => undefined);
}

test("an error's code reaches a webview through the host", async () => {
  const engine = clientOf(() => Promise.reject(new UserError('No key.', 'needs-server-key')));
  const error = await clientOf(engine.request)
    .request({ name: 'any', params: {} })
    .catch((failure: unknown) => failure);
  expect(codeOf(error)).toBe('needs-server-key');
});
