import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { openDataset } from '../../../extension/app/dataset';
import { projectSink } from '../../../extension/app/scoring/project-scores';
import { scoreRows } from '../../../extension/app/scoring/score-rows';
import { ScorerKeeper } from '../../../extension/app/scoring/scorer-keeper';
import { Workbench } from '../../../extension/app/workbench';
import { unwatchedJob } from '../../../extension/domain/job';
import type { ScoreSet } from '../../../extension/domain/score-set';
import { serverBackend } from '../../../extension/scorer/server/server-backend';
import { runCli } from '../../support/cli';
import { samplePath } from '../../support/data';
import { startStandIn, type StandIn } from '../../support/stand-in-engine';
import { parseJsonLines, tempFolder, toJsonLines } from '../../support/temp';

const rows = Array.from({ length: 24 }, (_, at) => ({
  question: `Riddle ${Math.floor(at / 2)}?`,
  steps_with_score: [`Try ${at}.`, 'Done.'].map((step) => ({ step, score: 0.5 })),
}));

function workspace() {
  const cwd = tempFolder({ 'data.jsonl': toJsonLines(rows) });
  const score = (servers: { endpoint: string }[], args: string[] = [], env = {}) =>
    runCli(
      [
        'score',
        'data.jsonl',
        '--model',
        'prm',
        ...servers.flatMap(({ endpoint }) => ['--endpoint', endpoint]),
        ...args,
      ],
      { cwd, env },
    );
  return { cwd, score, lines: (name: string) => parseJsonLines(readFileSync(join(cwd, name), 'utf8')) };
}

const riddles = ({ requests }: { requests: { prompt: string }[] }) =>
  new Set(requests.flatMap(({ prompt }) => /Riddle \d+/.exec(prompt) ?? []));

test('the sample is scored with its images, and not again', async () => {
  const { endpoint, requests } = await startStandIn({ images: true, onePass: true });
  const cwd = tempFolder();
  const args = ['score', samplePath('synthetic-shapes.jsonl'), '--model', 'prm', '--endpoint', endpoint];
  expect((await runCli(args, { cwd })).stdout).toMatch(/Scored 16 rollouts/);
  expect(requests.filter(({ body }) => body.content_parts).length).toBeGreaterThan(20);
  expect((await runCli(args, { cwd })).stdout).toContain('16 rollouts had scores already');
});

test('shards from different servers and paths are one set, and another checkpoint is another', async () => {
  const { score, lines } = workspace();
  const roots = ['/node1/run-a/checkpoint-5', '/mnt/b/run-a/checkpoint-5', '/node1/run-b/checkpoint-5'];
  for (const [at, root] of roots.entries()) {
    const server = await startStandIn({ root, onePass: at === 1 });
    expect((await score([server], ['--shard', `${at}/2`, '--out', `${at}.jsonl`])).code).toBe(0);
  }
  const [first, second, third] = [0, 1, 2].map((at) => lines(`${at}.jsonl`));
  expect(first.length + second.length).toBe(24);
  expect(second[0].set).toEqual(first[0].set);
  expect(third[0].set.key).not.toBe(first[0].set.key);
});

test('other weights under the same name and path get their own set, and the first ones get theirs back', async () => {
  const { cwd, score, lines } = workspace();
  const server = await startStandIn();
  const keys: string[] = [];
  for (const [at, weights] of ['a', 'b', 'b', 'a'].entries()) {
    server.standIn.weights = weights;
    const { stderr } = await score([server], ['--out', `${at}.jsonl`], {
      PRM_LENS_CACHE: join(cwd, 'cache'),
    });
    expect(stderr.includes('has other weights')).toBe(weights === 'b');
    keys.push(lines(`${at}.jsonl`)[0].set.key);
  }
  expect(keys[1]).not.toBe(keys[0]);
  expect(keys.slice(2)).toEqual([keys[1], keys[0]]);
});

test('questions are spread over servers, and each stays on one', async () => {
  const servers = await Promise.all([startStandIn(), startStandIn()]);
  expect((await workspace().score(servers)).stdout).toContain('Scored 24 rollouts');
  const [first, second] = servers.map(riddles);
  expect(Math.min(first.size, second.size)).toBeGreaterThan(2);
  expect(first.size + second.size).toBe(12);
});

test.for<[StandIn, string]>([
  [{ root: '/runs/other' }, 'one has prm and the other other'],
  [{ weights: 'b' }, 'their scores of the same rollout differ'],
])('servers of different models are refused: %o', async ([other, cause]) => {
  const { code, stderr } = await workspace().score(await Promise.all([startStandIn(), startStandIn(other)]));
  expect([code, stderr]).toEqual([1, expect.stringContaining(cause)]);
});

test('a server that dies leaves its questions to the other, and is left out of the next job', async () => {
  const { score, lines } = workspace();
  const [steady, dying] = await Promise.all([startStandIn(), startStandIn()]);
  dying.standIn.interfere = (_, __, prompt) => void (prompt.includes('Riddle') && dying.stop());
  const { code, stderr } = await score([dying, steady], ['--out', 'both.jsonl']);
  expect([code, stderr]).toEqual([0, expect.stringContaining('The other servers took over')]);
  expect(riddles(dying).size).toBeGreaterThan(0);
  const again = await score([dying, steady], ['--out', 'one.jsonl']);
  expect([again.code, again.stderr]).toEqual([
    0,
    expect.stringContaining(`${dying.endpoint} did not answer`),
  ]);
  expect(lines('both.jsonl')).toEqual(lines('one.jsonl'));
});

test('when the last server is gone the job stops, stores no errors, and resumes', async () => {
  const { cwd, score, lines } = workspace();
  const server = await startStandIn();
  server.standIn.interfere = async (_, __, prompt) => {
    if (!/Riddle 1[01]/.test(prompt)) return;
    await sleep(1500);
    server.stop();
  };
  const stopped = await score([server], ['--out', 'out.jsonl']);
  expect([stopped.code, stopped.stderr]).toEqual([1, expect.stringMatching(/No server is left.*are kept/)]);
  expect(existsSync(join(cwd, 'out.jsonl'))).toBe(false);
  expect(lines('out.jsonl.unfinished').map(({ scores }) => scores?.length)).toEqual(Array(20).fill(2));

  server.standIn.interfere = undefined;
  server.restart();
  expect((await score([server], ['--out', 'out.jsonl'])).stdout).toMatch(
    /Scored 4 rollouts.*20 rollouts had scores/s,
  );
});

test('a busy answer is tried again, and a refused rollout alone gets an error', async () => {
  const { score, lines } = workspace();
  let busy = 3;
  const server = await startStandIn({
    interfere(_, __, prompt) {
      if (prompt.includes('Try 3.'))
        return [400, { error: { message: 'The maximum context length is 9 tokens' } }];
      if (prompt.includes('Riddle') && busy-- > 0) return [503, { error: { message: 'Busy' } }];
    },
  });
  expect((await score([server], ['--out', 'out.jsonl'])).code).toBe(3);
  expect(lines('out.jsonl').filter(({ error }) => error)).toMatchObject([
    { line: 4, error: expect.stringContaining('--max-model-len') },
  ]);
});

test('the key is sent and never shown', async () => {
  const { score } = workspace();
  const server = await startStandIn({ key: 'right-secret' });
  const [wrong, right] = await Promise.all(
    ['wrong-secret', 'right-secret'].map((key) =>
      score([server], ['--format', 'jsonl'], { PRM_LENS_API_KEY: key }),
    ),
  );
  expect([wrong.code, right.code]).toEqual([1, 0]);
  expect(wrong.stderr).toContain('refused the key');
  expect(JSON.stringify([wrong, right])).not.toContain('secret');
});

test.for([
  ['--precision', 'fp16'],
  ['--device', 'auto'],
  ['--base', 'b'],
  ['--cuda', 'c'],
])('%s is refused with a server', async (flag) => {
  const server = await startStandIn();
  const { code, stderr } = await workspace().score([server], flag);
  expect(code).not.toBe(0);
  expect(stderr).toContain(`cannot be used with option '${flag[0]}`);
  expect(server.requests).toEqual([]);
});

test('models prepare shows the protocol and the routes, and names the models that there are', async () => {
  const { endpoint } = await startStandIn({ images: true });
  const prepare = (model: string) =>
    runCli(['models', 'prepare', model, '--endpoint', endpoint], { env: { PRM_LENS_CUDA: 'elsewhere' } });
  expect((await prepare('prm')).stdout).toMatch(/Protocol: judge.*with images \/inference\/v1\/generate/s);
  expect((await prepare('other')).stderr).toContain('does not serve "other". Its models are: prm.');
});

async function startScorer(...endpoints: { endpoint: string }[]) {
  const backend = await serverBackend({ endpoints, model: 'prm' }, unwatchedJob);
  const scorer = await backend.start(unwatchedJob);
  onTestFinished(() => scorer.close());
  return { backend, scorer };
}

const batch = { images: [], rollouts: rows.map(({ question }, at) => ({ question, steps: [`Try ${at}.`] })) };

test('a cancel closes the open requests, sends no more, and leaves the scorer usable', async () => {
  const server = await startStandIn();
  const { scorer } = await startScorer(server);
  server.standIn.interfere = (_, __, prompt) => (prompt ? new Promise(() => undefined) : undefined);
  const controller = new AbortController();
  const scoring = scorer.score(batch, controller.signal);
  await expect.poll(() => riddles(server).size).toBeGreaterThan(2);
  controller.abort();
  await expect(scoring).rejects.toMatchObject({ name: 'AbortError' });
  await expect.poll(() => server.state.open).toBe(0);
  expect(riddles(server).size).toBeLessThan(12);

  server.standIn.interfere = undefined;
  expect((await scorer.score(batch)).outcomes.filter(({ scores }) => scores)).toHaveLength(24);
});

test('cancelling a job withdraws its requests, though the scorer is kept for the next', async () => {
  const server = await startStandIn();
  const keeper = new ScorerKeeper(await serverBackend({ endpoints: [server], model: 'prm' }, unwatchedJob));
  onTestFinished(() => keeper.unload());
  server.standIn.interfere = (_, __, prompt) => (prompt ? new Promise(() => undefined) : undefined);
  const { cwd } = workspace();
  const workbench = new Workbench(cwd);
  onTestFinished(() => workbench.project.close());
  const dataset = await openDataset(workbench, [join(cwd, 'data.jsonl')], unwatchedJob);
  const controller = new AbortController();
  const openSink = (set: ScoreSet) => projectSink(dataset, set, unwatchedJob);
  const task = { rows: Uint32Array.from(rows.keys()), openSink };
  const job = scoreRows(dataset, keeper, task, { ...unwatchedJob, signal: controller.signal });
  await expect.poll(() => riddles(server).size).toBeGreaterThan(2);
  controller.abort();
  await expect(job).rejects.toMatchObject({ name: 'AbortError' });
  await expect.poll(() => server.state.open).toBe(0);
  expect(keeper.loaded).toBe(true);
});

test('a checkpoint that was swapped between two jobs is not scored into the same set', async () => {
  const server = await startStandIn();
  const { backend, scorer } = await startScorer(server);
  server.standIn.root = 'newer';
  await sleep(1100);
  await expect(scorer.score(batch)).rejects.toThrow('now serves another model');
  expect(scorer.alive).toBe(false);
  await expect(backend.start(unwatchedJob)).rejects.toThrow('no longer the model that was chosen');
});

test('a server that hangs with its connections open loses its questions to the other', async () => {
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] });
  const timeout = AbortSignal.timeout;
  const spy = vi.spyOn(AbortSignal, 'timeout').mockImplementation(() => timeout.call(AbortSignal, 300));
  onTestFinished(() => {
    vi.useRealTimers();
    spy.mockRestore();
  });
  const [hanging, steady] = await Promise.all([startStandIn(), startStandIn()]);
  const { scorer } = await startScorer(hanging, steady);
  hanging.standIn.interfere = () => new Promise(() => undefined);
  let done = false;
  const scoring = scorer.score(batch).finally(() => (done = true));
  while (!done) {
    await sleep(400);
    vi.advanceTimersByTime(30_000);
  }
  expect((await scoring).outcomes.filter(({ scores }) => scores)).toHaveLength(24);
  expect(scorer.device.refusals).toEqual([
    expect.stringContaining(`${hanging.endpoint} has stopped answering`),
  ]);
});
