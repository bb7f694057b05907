import { unescape } from 'node:querystring';
import { Parser } from 'htmlparser2';
import { UserError } from '../../domain/errors';
import { get, networkCause, type Get } from '../../platform/network';
import { fileNameOf, type Download } from '../hub/download';
import type { IndexSetting } from './cuda-index-config';

function linksOf(html: string, pageUrl: string): URL[] {
  const links: string[] = [];
  let base = pageUrl;
  new Parser({
    onopentag(tag, { href }) {
      if (tag === 'base' && href) base = new URL(href, pageUrl).href;
      if (tag === 'a' && href) links.push(href);
    },
  }).end(html);
  return links.filter((link) => URL.canParse(link, base)).map((link) => new URL(link, base));
}

/** Moves credentials out of a URL and into a header, since `fetch` refuses them there and quotes them as it does. */
function takeCredentials(url: URL): Record<string, string> {
  const pair = `${unescape(url.username)}:${unescape(url.password)}`;
  url.username = url.password = '';
  return pair === ':' ? {} : { Authorization: `Basic ${Buffer.from(pair).toString('base64')}` };
}

/** Where a simple index (PEP 503) has a wheel. Messages name the setting and not the address, which may hold a secret. */
export async function findWheel(
  { address, source }: IndexSetting,
  fileName: string,
  signal: AbortSignal,
): Promise<Pick<Download, 'url' | 'get' | 'explainRefusal'>> {
  const explain = (problem: string): string =>
    `The package index in ${source} ${problem}. To use PyPI itself, set PIP_INDEX_URL=https://pypi.org/simple.`;
  const explainRefusal = (status: number): string =>
    explain(`refused ${fileName} (${status}). Check the user name and password in its address`);
  if (!/^https?:\/\//i.test(address) || !URL.canParse(address))
    throw new UserError(explain('is no http:// or https:// address'));

  const page = new URL(address);
  const project = fileName.split('-')[0].replace(/[_.]+/g, '-').toLowerCase();
  page.pathname = `${page.pathname.replace(/\/+$/, '')}/${project}/`;
  const credentials = takeCredentials(page);
  let links: URL[];
  try {
    const response = await get(page.href, { headers: { ...credentials, Accept: 'text/html' }, signal });
    const html = await response.text();
    if ([401, 403].includes(response.status)) throw new UserError(explainRefusal(response.status));
    if (!response.ok && response.status !== 404) throw new Error(`it answered ${response.status}`);
    links = linksOf(html, response.url);
  } catch (error) {
    signal.throwIfAborted();
    throw error instanceof UserError ? error : new UserError(explain(`failed: ${networkCause(error)}`));
  }

  const link = links.find(({ href }) => fileNameOf(href) === fileName);
  if (!link) throw new UserError(explain(`does not have ${fileName}`));
  // An index may link to files on another host, which must not see its credentials.
  const headers = { ...(link.origin === page.origin && credentials), ...takeCredentials(link) };
  const getWheel: Get = (url, options) =>
    get(url, { ...options, headers: { ...options.headers, ...headers } });
  return { url: link.href, get: getWheel, explainRefusal };
}
