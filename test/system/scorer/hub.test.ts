import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { unwatchedJob } from '../../../extension/domain/job';
import { locateModel } from '../../../extension/scorer/hub/model-source';
import { openModel } from '../../../extension/scorer/model';
import { families } from '../../fixtures/checkpoints/families';
import { writeRandomCheckpoint } from '../../fixtures/checkpoints/random-checkpoint';
import { runCli } from '../../support/cli';
import { listen, noProxyVariables, startProxy } from '../../support/loopback';
import { tempFolder } from '../../support/temp';

const commit = 'c0ffee'.padEnd(40, '0');
const sha256 = (bytes: Buffer) => createHash('sha256').update(bytes).digest('hex');

function checkpointFiles(): Record<string, Buffer> {
  const folder = writeRandomCheckpoint(
    tempFolder(),
    families.find(({ protocol }) => protocol === 'dreamprm')!.blueprint,
  );
  return Object.fromEntries(readdirSync(folder).map((name) => [name, readFileSync(join(folder, name))]));
}

/** The three routes of the hub that are used, on loopback. It rejects an unknown token, and can spoil the weights. */
async function startHub(
  repositories: Record<string, Record<string, Buffer>>,
  access: 'private' | 'gated' | 'public' = 'private',
) {
  const hub = { home: tempFolder(), fetched: [] as string[], spoil: undefined as 'cut' | 'flip' | undefined };
  const server = createServer(({ url = '', headers }, response) => {
    const [, id, route, name] = /^(?:\/api\/models)?\/([^/]+\/[^/]+)\/(\w+)\/\w+\/?([^?]*)/.exec(url) ?? [];
    const files = repositories[id];
    const token = headers.authorization?.replace('Bearer ', '');
    const open = access === 'public' || (access === 'gated' && route !== 'resolve');
    if (token ? !['synthetic-token', 'stranger-token'].includes(token) : !open)
      return void response.writeHead(401).end();
    if (!files) return void response.writeHead(token ? 404 : 401).end();
    if (!open && token === 'stranger-token')
      return void response.writeHead(access === 'gated' ? 403 : 404).end();
    if (route === 'revision')
      return void response.end(JSON.stringify({ sha: commit, cardData: { license: 'mit' } }));
    if (route === 'tree') {
      const entries = Object.entries(files).map(([path, bytes]) => ({
        type: 'file',
        path,
        size: bytes.length,
        lfs: { oid: sha256(bytes) },
      }));
      return void response.end(JSON.stringify(entries));
    }
    const start = Number(/\d+/.exec(headers.range ?? '')?.[0] ?? 0);
    const bytes = Buffer.from(files[name].subarray(start));
    const spoil = name === 'model.safetensors' && hub.spoil;
    hub.fetched.push(`${name} from ${start}`);
    response.writeHead(start ? 206 : 200, { 'content-length': bytes.length });
    if (spoil === 'flip') bytes[bytes.length - 1] ^= 1;
    if (spoil === 'cut')
      response.write(bytes.subarray(0, 100_000), () => setTimeout(() => response.destroy(), 500));
    else response.end(bytes);
  });
  const port = await listen(server);
  vi.stubEnv('HF_ENDPOINT', `http://127.0.0.1:${port}/`);
  vi.stubEnv('HF_HOME', hub.home);
  for (const name of [
    'HF_HUB_CACHE',
    'HUGGINGFACE_HUB_CACHE',
    'HF_HUB_OFFLINE',
    'HF_TOKEN',
    'HUGGING_FACE_HUB_TOKEN',
    'HF_TOKEN_PATH',
  ])
    vi.stubEnv(name, undefined);
  vi.stubEnv('PRM_LENS_CACHE', tempFolder());
  writeFileSync(join(hub.home, 'token'), 'synthetic-token\n');
  onTestFinished(() => void vi.unstubAllEnvs());
  return Object.assign(hub, { port });
}

const locate = (id: string) => locateModel(id, tempFolder(), unwatchedJob.signal);
const obtain = async (id: string) => (await locate(id)).obtain(unwatchedJob);

test('size and licence come first, a broken download resumes, and then no network is needed', async () => {
  const files = checkpointFiles();
  const hub = await startHub({
    'lab/prm': { ...files, 'pytorch_model.bin': Buffer.alloc(9), 'train.py': Buffer.alloc(9) },
  });
  const bytes = Object.values(files).reduce((sum, file) => sum + file.length, 0);
  expect((await locate('lab/prm')).download).toEqual({ bytes, licence: 'mit' });
  expect(hub.fetched).toEqual([]);

  hub.spoil = 'cut';
  await expect(obtain('lab/prm')).rejects.toThrow('Try again to resume');
  expect((await locate('lab/prm')).download?.bytes).toBe(files['model.safetensors'].length - 100_000);
  hub.spoil = undefined;
  const folder = await obtain('lab/prm');
  expect(hub.fetched.at(-1)).toBe('model.safetensors from 100000');
  expect(folder).toBe(join(hub.home, 'hub/models--lab--prm/snapshots', commit));
  expect(readdirSync(folder).sort()).toEqual(Object.keys(files).sort());
  expect(sha256(readFileSync(join(folder, 'model.safetensors')))).toBe(sha256(files['model.safetensors']));

  vi.stubEnv('HF_HUB_OFFLINE', '1');
  expect(await obtain('lab/prm')).toBe(folder);
  await expect(locate('lab/other')).rejects.toThrow('HF_HUB_OFFLINE');
});

test('damaged weights are not kept, and an unknown architecture is refused before its weights', async () => {
  const files = checkpointFiles();
  const hub = await startHub({
    'lab/prm': files,
    'lab/odd': { ...files, 'config.json': Buffer.from('{"architectures": ["OddModel"]}') },
  });
  await expect(obtain('lab/odd')).rejects.toThrow('OddModel is not supported');
  expect(hub.fetched.join()).not.toContain('safetensors');
  await expect(locate('lab/private')).rejects.toThrow('If the model is private');
  hub.spoil = 'flip';
  await expect(obtain('lab/prm')).rejects.toThrow('arrived damaged');
  expect((await locate('lab/prm')).download?.bytes).toBe(files['model.safetensors'].length);
});

test("DreamPRM borrows its base model's tokenizer", async () => {
  const { 'config.json': config, 'model.safetensors': weights, ...tokenizer } = checkpointFiles();
  const id = 'Cooolder/DreamPRM-1_5-InstanceNet';
  await startHub({
    [id]: { 'config.json': config, 'model.safetensors': weights },
    'OpenGVLab/InternVL3-1B': tokenizer,
  });
  const folder = await obtain(id);
  expect(readFileSync(join(folder, 'vocab.json'))).toEqual(tokenizer['vocab.json']);
  expect((await openModel(folder, id, undefined, unwatchedJob)).protocol.name).toBe('dreamprm');
  expect((await locate(id)).download).toBeUndefined();
});

test('a stale token does not keep a public model from downloading', async () => {
  const files = checkpointFiles();
  await startHub({ 'lab/prm': files }, 'public');
  vi.stubEnv('HF_TOKEN', 'stale-token');
  expect(readdirSync(await obtain('lab/prm')).sort()).toEqual(Object.keys(files).sort());
});

test.each([
  ['private', '', /Check the name.*needs a token: run "hf auth login"/],
  ['private', 'stale-token', /the token in HF_TOKEN was rejected/],
  ['private', 'stranger-token', /\(404\).*belongs to an account with access/],
  ['gated', '', /is gated.*\(401\).*Accept its terms at http:\S+\/lab\/prm,.*needs a token/],
  ['gated', 'stale-token', /is gated.*the token in HF_TOKEN was rejected/],
  ['gated', 'stranger-token', /is gated.*\(403\).*Accept its terms.*belongs to an account with access/],
] as const)('a %s model, with the token "%s", says what to do', async (access, token, advice) => {
  const hub = await startHub({ 'lab/prm': checkpointFiles() }, access);
  writeFileSync(join(hub.home, 'token'), '');
  vi.stubEnv('HF_TOKEN', token);
  const message = await obtain('lab/prm').catch(String);
  expect(message).toMatch(advice);
  expect(message).not.toMatch(/try again|resume|-token/i);

  vi.stubEnv('HF_TOKEN', 'synthetic-token');
  expect(readdirSync(await obtain('lab/prm'))).toContain('model.safetensors');
});

test('the command line downloads through the proxy in HTTP_PROXY', async () => {
  const hub = await startHub({ 'lab/prm': checkpointFiles() });
  const proxy = await startProxy({ 'hub.invalid': hub.port });
  const env = { ...noProxyVariables, HTTP_PROXY: `http://${proxy.host}`, HF_ENDPOINT: 'http://hub.invalid' };
  const { code, stderr } = await runCli(['models', 'prepare', 'lab/prm', '--device', 'cpu'], { env });
  expect(code, stderr).toBe(0);
  expect(hub.fetched).toContain('model.safetensors from 0');
  expect(new Set(proxy.seen)).toEqual(new Set(['GET hub.invalid']));
});
