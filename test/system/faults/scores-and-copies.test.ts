import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { rawRow } from '../../fixtures/raw-rows';
import { runCli } from '../../support/cli';
import { tempFolder, toJsonLines } from '../../support/temp';
import { rowsWithIds, scoreProject } from '../scores/score-project';
import { openProject } from './projects';

test.each([
  ['a score', '[0.25,0.75]', '[0.25,0.75}'],
  ["a column's name", 'error', 'errxr'],
])('one bad byte in %s of scores.db is reported as damage', async (_, sound, damaged) => {
  const { cwd, importLines, json, run } = scoreProject(rowsWithIds('a'));
  const [{ id }] = (await json('list', 'data.jsonl')).rollouts;
  const set = { key: 'mine', name: 'mine', kind: 'imported' };
  await importLines([{ formatVersion: 1, rollout: id, scores: [0.25, 0.75], set }]);
  const path = join(cwd, '.prm-lens/scores.db');
  writeFileSync(path, readFileSync(path, 'latin1').replaceAll(sound, damaged), 'latin1');
  const { stderr } = await run('list', 'data.jsonl', '--where', 'model<0.5');
  expect(stderr).toMatch(
    /^prm-lens: .*scores\.db is damaged, and has been left as it is\. Move it away\..*\n$/,
  );
});

test('a lock that the file system refuses is not called a full disk', () => {
  const refuse = () => {
    throw Object.assign(new Error('disk I/O error'), { code: 'SQLITE_IOERR_LOCK' });
  };
  expect(() => openProject(tempFolder()).scoresFile.write(refuse)).toThrow('refused a lock');
});

test('an unpacked copy that has been edited is unpacked again', async () => {
  const cwd = tempFolder({ 'a.jsonl.gz': gzipSync(toJsonLines([rawRow('bars', [16, 0])])) });
  const list = () => runCli(['list', 'a.jsonl.gz', '--json'], { cwd, env: { PRM_LENS_CACHE: 'cache' } });
  const expected = await list();
  expect(expected.code).toBe(0);
  const [copy] = readdirSync(join(cwd, 'cache/unpacked'));
  const path = join(cwd, 'cache/unpacked', copy, '0.jsonl');
  writeFileSync(path, readFileSync(path, 'utf8').replaceAll('bars', 'pies'));
  expect(await list()).toEqual(expected);
});
