import { appendFileSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { drawBars } from '../../fixtures/checkpoints/drawings';
import { families } from '../../fixtures/checkpoints/families';
import { writeRandomCheckpoint } from '../../fixtures/checkpoints/random-checkpoint';
import { runCli } from '../../support/cli';
import { dataPath, noData, samplePath } from '../../support/data';
import { parseJsonLines, tempFolder, toJsonLines } from '../../support/temp';

const blueprint = { ...families[0].blueprint, tileSize: 56, shards: 1 };

function workspace(files: Parameters<typeof tempFolder>[0] = {}) {
  const cwd = tempFolder(files);
  writeRandomCheckpoint(join(cwd, 'model'), blueprint);
  const run = (...args: string[]) => runCli(args, { cwd });
  return {
    cwd,
    run,
    score: (data: string, ...args: string[]) =>
      run('score', data, '--model', 'model', '--device', 'cpu', ...args),
    lines: (name: string) => parseJsonLines(readFileSync(join(cwd, name), 'utf8')),
  };
}

test('of two shards that are given one output at once, one is refused', async () => {
  const { score, lines } = workspace();
  const runs = await Promise.all(
    ['0/2', '1/2'].map((shard) => score(samplePath(), '--shard', shard, '--out', 'both.jsonl', '--json')),
  );
  expect(runs.map(({ code }) => code).sort()).toEqual([0, 1]);
  expect(runs.find(({ code }) => code === 1)?.stderr).toMatch(/Another job is writing|of other rollouts/);
  expect(lines('both.jsonl')).toHaveLength(JSON.parse(runs.find(({ code }) => code === 0)!.stdout).scored);
});

test('shards cover the data set by question, open no database, and import as one set', async () => {
  const { cwd, run, score, lines } = workspace();
  // Counting from 0 and from 1 must both work.
  for (const shard of ['1/2', '2/2'])
    expect((await score(samplePath(), '--shard', shard, '--out', `${shard[0]}.jsonl`)).code).toBe(0);
  expect(existsSync(join(cwd, '.prm-lens'))).toBe(false);
  const shards = [lines('1.jsonl'), lines('2.jsonl')];
  const questions = shards.map(
    (shard) => new Set(shard.map(({ source, line }) => `${source} ${Math.ceil(line / 4)}`)),
  );
  expect(shards.map(({ length }) => length)).toEqual(questions.map(({ size }) => 4 * size));
  expect(new Set(shards.flat().map(({ rollout }) => rollout)).size).toBe(60);
  expect((await score(samplePath(), '--shard', '0/2', '--out', '2.jsonl')).stdout).toContain(
    'Scored 0 rollouts',
  );
  expect((await score(samplePath(), '--shard', '1/2', '--out', '2.jsonl')).stderr).toContain(
    'of other rollouts',
  );

  writeFileSync(
    join(cwd, '2.jsonl.gz'),
    gzipSync(toJsonLines(shards[1].map((line) => ({ ...line, error: null })))),
  );
  expect((await run('scores', 'import', '1.jsonl', '2.jsonl.gz')).stdout).toContain(
    'Imported 60 rollouts of model (bis, fp32)',
  );
  expect((await score(samplePath())).stdout).toContain('60 rollouts had scores already');
  await run('scores', 'export', samplePath(), '--out', 'all.jsonl');
  expect(lines('all.jsonl')).toEqual(expect.arrayContaining(shards.flat()));
});

test('a job goes on from its journal, even where a kill cut the last line', async () => {
  const { cwd, score, lines } = workspace();
  const data = samplePath('synthetic-shapes.jsonl');
  await score(data, '--out', 'whole.jsonl');
  const whole = lines('whole.jsonl');
  const marked = whole.slice(0, 5).map((line) => ({ ...line, scores: line.scores.map(() => 0.25) }));
  writeFileSync(
    join(cwd, 'again.jsonl.unfinished'),
    toJsonLines(marked) + JSON.stringify(whole[5]).slice(0, 70),
  );
  expect((await score(data, '--out', 'again.jsonl')).stdout).toMatch(
    /Scored 11 rollouts.*5 rollouts had scores already/,
  );
  expect(lines('again.jsonl').slice(0, 5)).toEqual(marked);
  expect(lines('again.jsonl')[5].scores[0]).toBeCloseTo(whole[5].scores[0], 5);
  expect(existsSync(join(cwd, 'again.jsonl.unfinished'))).toBe(false);
  expect((await score(data, '--out', data, '--force')).stderr).toContain('never written');
});

test('a missing or broken image, an overlong prompt and a NaN give errors, and spare the other rollouts', async () => {
  const png = await drawBars(200, 100, 1);
  const row = (image: string, step: string) => ({
    image,
    question: 'Which?',
    response: { steps: [step, 'So 3.'] },
  });
  const rows = [
    row('a.png', 'Fine.'),
    row('gone.png', 'x'),
    row('cut.png', 'x'),
    row('a.png', '7'.repeat(9000)),
    row('a.png', '~'),
  ];
  const { cwd, score } = workspace({
    'a.png': png,
    'cut.png': png.subarray(0, png.length / 2),
    'data.jsonl': toJsonLines(rows),
  });
  // The embeddings come first in the file, and a byte's token has the byte's number.
  const weights = readFileSync(join(cwd, 'model/model.safetensors'));
  weights.writeUInt16LE(
    0x7fc0,
    8 + weights.readUInt32LE(0) + 2 * blueprint.decoder.width * '~'.charCodeAt(0),
  );
  writeFileSync(join(cwd, 'model/model.safetensors'), weights);

  const { code, stdout } = await score('data.jsonl', '--format', 'jsonl');
  expect(code).toBe(3);
  const results = parseJsonLines(stdout);
  expect(results.map(({ scores }) => scores?.length)).toEqual([
    2,
    undefined,
    undefined,
    undefined,
    undefined,
  ]);
  expect(results.slice(1).map(({ error }) => error)).toEqual(
    [/gone\.png .*not found/, /could not be decoded/, /over the limit of 8,192/, /not finite/].map((cause) =>
      expect.stringMatching(cause),
    ),
  );
});

test.runIf(process.platform === 'linux')(
  'without a GPU, gpu is an error and auto says why it took the CPU',
  async () => {
    const { cwd } = workspace();
    const env = {
      VK_ICD_FILENAMES: join(cwd, 'none.json'),
      VK_DRIVER_FILES: join(cwd, 'none.json'),
      PRM_LENS_CACHE: cwd,
    };
    const prepare = (device: string) =>
      runCli(['models', 'prepare', 'model', '--device', device], { cwd, env });
    expect(await prepare('gpu')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('No GPU can be used.'),
    });
    expect((await prepare('auto')).stdout).toMatch(
      /Device: +CPU, fp32\. .*(WebGPU: no usable GPU|no such GPU provider)/,
    );
  },
);

test.skipIf(noData)(
  "the BIS evaluator's predictions go in and out, and another order is refused",
  async () => {
    const { cwd, run } = workspace();
    const [data, predictions] = [
      dataPath('visualprocessbench/scoring.jsonl'),
      dataPath('expected/scoring-predictions.json'),
    ];
    const expected = JSON.parse(readFileSync(predictions, 'utf8'));
    const importing = (entries: unknown[]) => {
      writeFileSync(join(cwd, 'other.json'), JSON.stringify(entries));
      return run('scores', 'import', 'other.json', '--data', data);
    };
    expect((await importing(expected.toReversed())).stderr).toContain('entry 1 has another question');
    expect((await importing(expected.slice(1))).stderr).toContain('14 predictions for 15 rollouts');
    expect((await importing(expected.with(8, expected[12]))).stderr).toContain('entry 9 has 2 steps');
    expect((await run('scores', 'import', predictions)).stderr).toContain('Add --data');
    appendFileSync(join(cwd, 'new.jsonl'), '{"formatVersion": 2}\n');
    expect((await run('scores', 'import', predictions, 'new.jsonl', '--data', data)).stderr).toContain(
      'newer PRM Lens',
    );
    expect(existsSync(join(cwd, '.prm-lens'))).toBe(false);

    await run('scores', 'import', predictions, '--data', data);
    await run('scores', 'export', data, '--format', 'bis-eval', '--out', 'back.json');
    expect(JSON.parse(readFileSync(join(cwd, 'back.json'), 'utf8'))).toEqual(expected);
  },
);
