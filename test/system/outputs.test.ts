import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync, readFileSync, watch, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { openEngine } from '../fixtures/engine';
import { rawRow } from '../fixtures/raw-rows';
import { runCli, startCli } from '../support/cli';
import { tempFolder, toJsonLines } from '../support/temp';

const rows = toJsonLines([rawRow('bars', [16, 0]), rawRow('pies', [16, 16])]);

async function rolloutsIn(cwd: string, path: string) {
  const { stdout, stderr } = await runCli(['list', path, '--json'], { cwd });
  expect(stderr).not.toContain('was skipped');
  return JSON.parse(stdout).matches;
}

describe('in a data folder', () => {
  test('a subset does not become a source of the next one', async () => {
    const cwd = tempFolder({ 'a.jsonl': rows });
    for (const out of ['first.jsonl', 'second.jsonl'])
      expect((await runCli(['select', '.', '--out', out], { cwd })).code).toBe(0);
    expect(readFileSync(join(cwd, 'second.jsonl'), 'utf8')).toBe(
      readFileSync(join(cwd, 'first.jsonl'), 'utf8'),
    );
  });

  test('labels, history, corrections and scores stay out of the data set, and still open and import', async () => {
    const cwd = tempFolder({ 'a.jsonl': rows, 'model/scores.jsonl': '{"scores":[1,0]}\n{"scores":[1,1]}\n' });
    const run = (...args: string[]) => runCli(args, { cwd });
    const { list, stop, label, host } = openEngine(cwd, [cwd]);
    await list();
    for (const step of [0, 1]) await label(await stop(0), step, -1);
    await host('labels.exportBench', { annotator: 'annotator-a', out: join(cwd, 'labelled.jsonl') });
    await host('labels.exportEvents', { out: join(cwd, 'label-events.jsonl') });
    await host('corrections.export', { out: join(cwd, 'corrections.jsonl') });
    await run('scores', 'import', 'model/scores.jsonl', '--data', 'a.jsonl');
    expect(await run('scores', 'export', 'a.jsonl', '--out', 'scores.jsonl')).toMatchObject({ code: 0 });

    expect(await rolloutsIn(cwd, '.')).toBe(2);
    expect((await run('list', '.')).stderr).toMatch(/4 outputs of PRM Lens.*labelled\.jsonl/);
    expect(await rolloutsIn(cwd, 'labelled.jsonl')).toBe(1);
    writeFileSync(join(cwd, 'labelled.jsonl'), toJsonLines([rawRow('own', [1])]));
    expect(await rolloutsIn(cwd, '.')).toBe(3);

    const histories = tempFolder({ 'empty.jsonl': '' });
    await host('labels.exportEvents', { out: join(histories, 'mine.jsonl') });
    expect(JSON.parse((await runCli(['labels', 'import', histories, '--json'])).stdout).added).toBe(2);
  });

  test('an export does not hide sources of another kind, or in a subfolder', async () => {
    for (const name of ['a.json', 'data/a.json']) {
      const cwd = tempFolder({ [name]: `[${rows.trim().replace('\n', ',')}]` });
      await runCli(['select', '.', '--ratio', '0.5', '--out', 'half.jsonl'], { cwd });
      expect([await rolloutsIn(cwd, '.'), await rolloutsIn(cwd, 'half.jsonl')]).toEqual([2, 1]);
    }
  });
});

test.skipIf(process.platform === 'win32')(
  'a second selection is refused while the first writes that file',
  async () => {
    const cwd = tempFolder({ 'a.jsonl': rows.repeat(50_000), 'b.jsonl': rows, 'out/.keep': '' });
    const select = (data: string) =>
      startCli(['select', data, '--ratio', '1', '--out', 'out/x.jsonl'], { cwd });
    const first = select('a.jsonl');
    const watcher = watch(join(cwd, 'out'));
    await once(watcher, 'change');
    watcher.close();
    first.child.kill('SIGSTOP');
    const second = await select('b.jsonl').result.finally(() => first.child.kill('SIGCONT'));
    expect((await first.result).code).toBe(0);
    expect(second).toMatchObject({ code: 1, stderr: expect.stringContaining('Another job is writing') });
    expect(JSON.parse(readFileSync(join(cwd, 'out/x.manifest.json'), 'utf8')).counts.written).toBe(100_000);
  },
);

test("an export without a meta file removes the earlier export's, but not the user's own", async () => {
  const cwd = tempFolder({ 'a.jsonl': rows, 'own.meta.json': '{"mix": {"annotation": "other.jsonl"}}' });
  const convert = (to: string, out: string) =>
    runCli(['convert', 'a.jsonl', '--to', to, '--out', out, '--force'], { cwd });
  await convert('prm', 'out.jsonl');
  expect(existsSync(join(cwd, 'out.meta.json'))).toBe(true);
  for (const out of ['out.jsonl', 'own.jsonl']) expect((await convert('trl', out)).code).toBe(0);
  expect(readdirSync(cwd).filter((name) => name.includes('meta'))).toEqual(['own.meta.json']);
});

test('what a kill leaves blocks nothing, and goes with the next output in that folder', async () => {
  const cwd = tempFolder({ 'a.jsonl': rows.repeat(50_000), 'b.jsonl': rows });
  const out = join(cwd, 'out');
  mkdirSync(out);
  const { child, result } = startCli(['convert', 'a.jsonl', '--to', 'trl', '--out', 'out/a.jsonl'], { cwd });
  const watcher = watch(out, () => child.kill('SIGKILL'));
  await result;
  watcher.close();
  expect(readdirSync(out)).toEqual([expect.stringMatching(/^\./)]);
  await runCli(['convert', 'b.jsonl', '--to', 'trl', '--out', 'out/b.jsonl'], { cwd });
  expect(readdirSync(out).sort()).toEqual(['b.jsonl', 'b.manifest.json']);
});

test('an output under a file is refused by cause', async () => {
  const cwd = tempFolder({ 'a.jsonl': rows });
  const { stderr } = await runCli(['select', 'a.jsonl', '--out', 'a.jsonl/out.jsonl'], { cwd });
  expect(stderr).toContain('A file stands where its folder should be');
});
