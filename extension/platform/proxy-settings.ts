import { BlockList, isIP } from 'node:net';

/** VS Code's `http.proxy`, `http.noProxy` and `http.proxyStrictSSL`. One that is left out leaves it to the variables. */
export interface ProxySettings {
  proxy?: string;
  noProxy?: string[];
  strictSsl?: boolean;
}

export interface ProxyRoute {
  proxy: URL;
  strictSsl: boolean;
}

/** Holds the editor's settings, on the engine's thread and in the editor's terminal alike. */
export const proxySettingsVariable = 'PRM_LENS_PROXY_SETTINGS';

/** vLLM prints 0.0.0.0 as its address, which reaches this machine too. */
const loopback = ['localhost', '127.0.0.0/8', '0.0.0.0', '::1', '::'];

/** A thread has variables of its own, so the extension host's are not changed. */
export function applyProxySettings(settings: ProxySettings): void {
  process.env[proxySettingsVariable] = JSON.stringify(settings);
}

function variable(name: string): string | undefined {
  return process.env[name] || process.env[name.toUpperCase()] || undefined;
}

function inSubnet(address: string, subnet: string): boolean {
  const [network, length] = subnet.split('/');
  const familyOf = (text: string): 'ipv4' | 'ipv6' => (isIP(text) === 4 ? 'ipv4' : 'ipv6');
  const bits = isIP(network) === 4 ? 32 : 128;
  const prefix = length ? parseInt(length, 10) : bits;
  if (!isIP(network) || !(prefix >= 0 && prefix <= bits)) return false;
  const list = new BlockList();
  list.addSubnet(network, prefix, familyOf(network));
  return list.check(address, familyOf(address));
}

/** An entry is `*`, a domain with its subdomains, an address or a subnet. It may end in a port. */
function covers(entry: string, url: URL): boolean {
  const unbracketed = (text: string): string => text.replace(/[[\]]/g, '');
  const [, name = entry, port] = /^(\[.*\]|[^:]*):(\d+)$/.exec(entry) ?? [];
  if (port && port !== (url.port || (url.protocol === 'https:' ? '443' : '80'))) return false;
  if (name === '*') return true;
  const host = unbracketed(url.hostname);
  if (isIP(host)) return inSubnet(host, unbracketed(name));
  return `.${host}`.endsWith(`.${name.toLowerCase().replace(/^\*?\./, '')}`);
}

/** No message repeats the text, which may hold a password. */
function parseProxy(text: string): URL {
  const address = text.includes('://') ? text : `http://${text}`;
  if (/^https?:/i.test(address) && URL.canParse(address)) return new URL(address);
  throw new Error('the proxy in http.proxy, HTTPS_PROXY or HTTP_PROXY is no http:// or https:// address');
}

/** Undefined where `url` is reached directly. As in VS Code, a setting takes the place of its variable. */
export function proxyRouteTo(url: URL): ProxyRoute | undefined {
  const settings = JSON.parse(process.env[proxySettingsVariable] || '{}') as ProxySettings;
  const proxy =
    settings.proxy || (url.protocol === 'https:' && variable('https_proxy')) || variable('http_proxy');
  if (!proxy) return undefined;
  const exempt = (settings.noProxy?.join() ?? variable('no_proxy'))?.match(/[^\s,]+/g) ?? [];
  if ([...loopback, ...exempt].some((entry) => covers(entry, url))) return undefined;
  return { proxy: parseProxy(proxy.trim()), strictSsl: settings.strictSsl ?? true };
}
