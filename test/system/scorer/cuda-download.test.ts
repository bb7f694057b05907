import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { ZipFile } from 'yazl';
import { unwatchedJob } from '../../../extension/domain/job';
import { fetchCudaLibraries } from '../../../extension/scorer/devices/cuda-download';
import { configuredIndex } from '../../../extension/scorer/devices/cuda-index-config';
import wheels from '../../../extension/scorer/devices/cuda-wheels.json';
import { gpuProviders } from '../../../extension/scorer/devices/providers';
import { listen, noProxyVariables, startProxy } from '../../support/loopback';
import { tempFolder } from '../../support/temp';

vi.mock('../../../extension/scorer/devices/cuda-wheels.json', () => ({ default: [] }));

const wheelName = 'nvidia_cuda_runtime-13.0.96-py3-none-manylinux2014_x86_64.whl';
const password = 'se#cret';

beforeEach(() => {
  const unset = ['PIP_INDEX_URL', 'UV_INDEX_URL', 'UV_DEFAULT_INDEX', 'VIRTUAL_ENV', 'CONDA_PREFIX'];
  for (const name of [...unset, ...Object.keys(noProxyVariables)]) vi.stubEnv(name, '');
  vi.stubEnv('PIP_CONFIG_FILE', '/dev/null');
  vi.stubEnv('PRM_LENS_CACHE', tempFolder());
});
afterEach(() => vi.unstubAllEnvs());

/** A mirror that wants a password, and an open file server, which also stands for PyPI. One small wheel is pinned. */
async function startMirror() {
  const zip = new ZipFile();
  zip.addBuffer(Buffer.from('library'), 'nvidia/lib/libcudart.so.13');
  zip.end();
  const wheel = await buffer(zip.outputStream);
  const open: (string | undefined)[] = [];
  const filesPort = await listen(
    createServer(({ headers }, response) => {
      open.push(headers.authorization);
      response.end(wheel);
    }),
  );
  const mirror = { wheel, open, filesPort, link: `../../files/${wheelName}?a=1&amp;b=secret#sha256=0` };
  const port = await listen(
    createServer(({ url, headers }, response) => {
      if (headers.authorization !== `Basic ${btoa(`me:${password}`)}`) response.writeHead(401).end();
      else if (url === '/simple/nvidia-cuda-runtime/')
        response.end(
          `<a href="old.whl">old.whl</a><A data-requires-python=">=3" HREF='${mirror.link}'>it</A>`,
        );
      else if (url === `/files/${wheelName}?a=1&b=secret`) response.end(mirror.wheel);
      else response.writeHead(404).end();
    }),
  );
  wheels.splice(0, Infinity, {
    url: `http://127.0.0.1:${filesPort}/${wheelName}`,
    size: wheel.length,
    sha256: createHash('sha256').update(wheel).digest('hex'),
    libraries: ['libcudart.so.13'],
  });
  return Object.assign(mirror, { port, address: `http://me:se%23cret@127.0.0.1:${port}/simple` });
}

async function expectLibrary() {
  const folder = await fetchCudaLibraries(unwatchedJob);
  expect(readdirSync(folder)).toEqual(['libcudart.so.13']);
  expect(readFileSync(join(folder, 'libcudart.so.13'), 'utf8')).toBe('library');
}

describe.skipIf(!gpuProviders().includes('cuda'))('the CUDA wheels', () => {
  test('come from their pinned address where no mirror is set', async () => {
    const mirror = await startMirror();
    await expectLibrary();
    expect(mirror.open).toHaveLength(1);
  });

  test.each(['PIP_INDEX_URL', 'UV_INDEX_URL', 'UV_DEFAULT_INDEX'])(
    'come from the mirror in %s',
    async (name) => {
      const mirror = await startMirror();
      vi.stubEnv(name, name === 'UV_DEFAULT_INDEX' ? `lab=${mirror.address}/` : mirror.address);
      await expectLibrary();
      expect(mirror.open).toEqual([]);
    },
  );

  test('follow pip.conf and a proxy, and another host does not see the password', async () => {
    const mirror = await startMirror();
    const proxy = await startProxy({ 'files.invalid': mirror.filesPort });
    mirror.link = `http://files.invalid/${wheelName}`;
    const folder = tempFolder({ 'pip.conf': `[install]\nindex-url = ${mirror.address}\n` });
    vi.stubEnv('PIP_CONFIG_FILE', join(folder, 'pip.conf'));
    vi.stubEnv('HTTP_PROXY', proxy.host);
    await expectLibrary();
    expect(proxy.seen).toEqual(['GET files.invalid']);
    expect(mirror.open).toEqual([undefined]);
  });

  test('keep their pinned hash, and no failure shows a password', async () => {
    const mirror = await startMirror();
    const expectFailure = async (address: string, cause: string) => {
      vi.stubEnv('PIP_INDEX_URL', address);
      const message = await fetchCudaLibraries(unwatchedJob).catch(String);
      expect(message).toContain(cause);
      expect(message).not.toContain('cret');
    };
    mirror.wheel = Buffer.alloc(mirror.wheel.length);
    await expectFailure(mirror.address, 'arrived damaged');
    await expectFailure(mirror.address.replace('me:', 'you:'), 'Check the user name and password');
    await expectFailure(mirror.address.replace('%23', '#'), 'PIP_INDEX_URL is no http');
    await expectFailure(`${mirror.address}/secret`, `does not have ${wheelName}`);
    mirror.link = `${mirror.address}/${wheelName}`;
    await expectFailure(mirror.address, '(404)');
    expect(mirror.open).toEqual([]);
  });

  test("take pip's files in pip's order", () => {
    const home = tempFolder({
      'system/pip/pip.conf': '[install]\nindex-url = http://system',
      '.pip/pip.conf': '[install]\nindex-url: http://legacy',
      'config/pip/pip.conf': '[install]\r\n# index-url = http://old\r\nindex_url =\r\n  http://a;b@user\r\n',
      'env/pip.conf': '[global]\nextra-index-url = http://extra\n[install]\nindex-url=http://env',
      named: '[search]\nindex-url = http://search\n[install]\nindex-url = http://named',
    });
    const addressWith = (name: string, path: string) => {
      vi.stubEnv(name, join(home, path));
      return configuredIndex()?.address;
    };
    vi.stubEnv('PIP_CONFIG_FILE', '');
    vi.stubEnv('XDG_CONFIG_HOME', '');
    expect(addressWith('HOME', '.')).toBe('http://legacy');
    expect(addressWith('XDG_CONFIG_DIRS', 'system')).toBe('http://legacy');
    expect(addressWith('XDG_CONFIG_HOME', 'config')).toBe('http://a;b@user');
    expect(addressWith('VIRTUAL_ENV', 'env')).toBe('http://env');
    expect(addressWith('PIP_CONFIG_FILE', 'named')).toBe('http://named');
  });
});
