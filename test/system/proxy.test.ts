import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { get, networkCause } from '../../extension/platform/network';
import { applyProxySettings } from '../../extension/platform/proxy-settings';
import { listModels } from '../../extension/client/connection';
import { findProgram } from '../../scripts/tools/programs';
import { listen, noProxyVariables, startProxy } from '../support/loopback';
import { tempFolder } from '../support/temp';

beforeEach(() => Object.entries(noProxyVariables).forEach(([name, value]) => vi.stubEnv(name, value)));
afterEach(() => vi.unstubAllEnvs());

const answerModels = (_, response) => response.end('{"data": [{"id": "policy"}]}');
const modelsAt = (endpoint: string) => listModels({ endpoint }, AbortSignal.timeout(20_000));

test('a model server is asked through the proxy, with its password, unless it is on loopback', async () => {
  const port = await listen(createServer(answerModels));
  const proxy = await startProxy({ 'gpu.invalid': port }, 'me:p@ss');
  vi.stubEnv('HTTP_PROXY', `http://me:p%40ss@${proxy.host}`);
  expect(await modelsAt('http://gpu.invalid:8000')).toEqual(['policy']);
  expect(await modelsAt(`http://127.0.0.1:${port}`)).toEqual(['policy']);
  expect(proxy.seen).toEqual(['GET gpu.invalid']);
});

test.each([
  ['http://gpu.invalid', 'me:wrong-secret', '407'],
  ['https://gpu.invalid', 'me:wrong-secret', '407'],
  ['http://other.invalid', 'me:secret', '403'],
  ['https://other.invalid', 'me:secret', '403'],
  ['https://dropped.invalid', 'me:secret', 'closed'],
])('the failure of %s as %s names the proxy, and not its password', async (url, credentials, cause) => {
  const proxy = await startProxy({}, 'me:secret');
  applyProxySettings({ proxy: `http://${credentials}@${proxy.host}` });
  for (const message of [
    await modelsAt(url).catch(String),
    await get(url, { signal: AbortSignal.timeout(5000) }).catch(networkCause),
  ]) {
    expect(message).toMatch(new RegExp(`${cause}.*through the proxy ${proxy.host}`));
    expect(message).not.toContain('secret');
  }
});

test('a request can be cancelled while the proxy is silent', async () => {
  const controller = new AbortController();
  const silent = createServer().on('connect', () => controller.abort());
  vi.stubEnv('HTTPS_PROXY', `127.0.0.1:${await listen(silent)}`);
  await expect(listModels({ endpoint: 'https://gpu.invalid' }, controller.signal)).rejects.toThrow('aborted');
});

test('each step of a redirect takes its own route, and only the first has the credentials', async () => {
  const storage = await listen(
    createServer(({ headers }, response) => response.end(`${headers.authorization}`)),
  );
  const hub = await listen(
    createServer((_, response) => response.writeHead(302, { location: 'http://storage.invalid/file' }).end()),
  );
  const proxy = await startProxy({ 'storage.invalid': storage });
  vi.stubEnv('http_proxy', proxy.host);
  const response = await get(`http://127.0.0.1:${hub}`, { headers: { Authorization: 'Bearer synthetic' } });
  expect(await response.text()).toBe('undefined');
  expect(proxy.seen).toEqual(['GET storage.invalid']);
});

test.skipIf(!findProgram('openssl'))(
  'HTTPS goes through a tunnel, and http.proxyStrictSSL relaxes only what goes through the proxy',
  async () => {
    const cwd = tempFolder();
    const selfSigned = 'req -x509 -newkey rsa:2048 -nodes -subj /CN=gpu.invalid -keyout key -out cert';
    execFileSync('openssl', selfSigned.split(' '), { cwd, stdio: 'ignore' });
    const [key, cert] = ['key', 'cert'].map((name) => readFileSync(join(cwd, name)));
    const port = await listen(createSecureServer({ key, cert }, answerModels));
    const proxy = await startProxy({ 'gpu.invalid': port });
    vi.stubEnv('HTTPS_PROXY', `http://${proxy.host}`);
    await expect(modelsAt('https://gpu.invalid')).rejects.toThrow('self-signed certificate');

    applyProxySettings({ strictSsl: false });
    expect(await modelsAt('https://gpu.invalid')).toEqual(['policy']);
    expect(new Set(proxy.seen)).toEqual(new Set(['CONNECT gpu.invalid']));
    await expect(modelsAt(`https://127.0.0.1:${port}`)).rejects.toThrow('self-signed certificate');
  },
);
