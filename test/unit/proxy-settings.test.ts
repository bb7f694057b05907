import { afterEach, expect, test, vi } from 'vitest';
import { proxyRouteTo, proxySettingsVariable } from '../../extension/platform/proxy-settings';
import { noProxyVariables } from '../support/loopback';

afterEach(() => vi.unstubAllEnvs());

/** Nothing is sent: this only asks which route would be taken. */
function proxyOf(url: string, variables: Record<string, string>, settings = {}) {
  const all = { ...noProxyVariables, [proxySettingsVariable]: JSON.stringify(settings) };
  for (const [name, value] of [...Object.entries(all), ...Object.entries(variables)]) vi.stubEnv(name, value);
  return proxyRouteTo(new URL(url))?.proxy.host;
}

test('a setting comes before the variables, and HTTPS_PROXY leaves plain HTTP alone', () => {
  const both = { HTTP_PROXY: 'plain:1', https_proxy: 'http://secure:2' };
  expect(proxyOf('https://hub.test', both)).toBe('secure:2');
  expect(proxyOf('http://hub.test', both)).toBe('plain:1');
  expect(proxyOf('https://hub.test', { HTTP_PROXY: 'plain:1' })).toBe('plain:1');
  expect(proxyOf('http://hub.test', { HTTPS_PROXY: 'secure:2' })).toBeUndefined();
  expect(proxyOf('https://hub.test', both, { proxy: 'http://editor:3' })).toBe('editor:3');
  const exempt = { ...both, NO_PROXY: 'hub.test' };
  expect(proxyOf('https://hub.test', exempt, { proxy: 'http://editor:3' })).toBeUndefined();
  expect(proxyOf('https://hub.test', exempt, { noProxy: ['gpu'] })).toBe('secure:2');
  expect(proxyOf('http://gpu', exempt, { noProxy: ['other', 'gpu'] })).toBeUndefined();
});

test.each(['localhost', 'a.localhost', '127.0.0.1', '127.8.9.1', '0.0.0.0', '[::1]', '[::ffff:127.0.0.1]'])(
  '%s never goes through a proxy',
  (host) => expect(proxyOf(`http://${host}:8000`, {}, { proxy: 'http://editor:3' })).toBeUndefined(),
);

test.each([
  ['*', 'http://gpu', true],
  ['a, Lab.test', 'http://gpu.lab.test', true],
  ['.lab.test', 'http://lab.test', true],
  ['*.lab.test', 'http://gpu.lab.test', true],
  ['lab.test', 'http://otherlab.test', false],
  ['gpu:8000', 'http://gpu:8000', true],
  ['gpu:8000', 'http://gpu:8001', false],
  ['gpu:443', 'https://gpu', true],
  ['192.0.2.0/24', 'http://192.0.2.7:8000', true],
  ['192.0.2.0/24', 'http://198.51.100.7', false],
  ['2.7,192.0.2.0/99', 'http://192.0.2.7', false],
  ['2001:db8::/32', 'http://[2001:db8::7]', true],
  ['[2001:db8::7]:80', 'http://[2001:db8::7]', true],
  ['', 'http://127.0.0.1.lab.test', false],
])('NO_PROXY=%s exempts %s: %s', (NO_PROXY, url, exempt) => {
  expect(proxyOf(url, { HTTP_PROXY: 'plain:1', NO_PROXY })).toBe(exempt ? undefined : 'plain:1');
});

test('a proxy that cannot be used is refused without its password', () => {
  expect(() => proxyOf('http://gpu', { HTTP_PROXY: 'socks5://me:secret@proxy:1' })).toThrow(
    /^the proxy in http.proxy, HTTPS_PROXY or HTTP_PROXY is no http:\/\/ or https:\/\/ address$/,
  );
});
