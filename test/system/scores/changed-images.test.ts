import { cpSync, renameSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { editorScoring } from '../../../extension/app/scoring/editor-scoring';
import { drawBars } from '../../fixtures/checkpoints/drawings';
import { families } from '../../fixtures/checkpoints/families';
import { writeRandomCheckpoint } from '../../fixtures/checkpoints/random-checkpoint';
import { openEngine } from '../../fixtures/engine';
import { rawRow } from '../../fixtures/raw-rows';
import { toJsonLines } from '../../support/temp';
import { failure, scoreProject } from './score-project';

/** The folders a and b differ in the image of line 1, and agree in that of line 2. */
async function twoFolders() {
  const [first, second, same] = await Promise.all([1, 2, 3].map((seed) => drawBars(200, 100, seed)));
  const project = scoreProject([rawRow('x', [8, 0]), rawRow('y', [8, 0])], {
    'a/images/x.png': first,
    'b/images/x.png': second,
    'a/images/y.png': same,
    'b/images/y.png': same,
  });
  writeRandomCheckpoint(join(project.cwd, 'model'), { ...families[0].blueprint, tileSize: 56 });
  const model = ['--model', 'model', '--device', 'cpu'];
  const score = (folder: string, ...args: string[]) =>
    project.json('score', 'data.jsonl', ...model, '--images', folder, ...args);
  return { ...project, model, score };
}

test('other bytes are scored again, and scores of other bytes are not used', async () => {
  const { run, json, succeed, score, stored } = await twoFolders();
  const { set } = await score('a');
  const ofA = await stored(set.key);
  const listed = (filter: string) => ['list', 'data.jsonl', '--images', 'b', '--where', filter];
  expect((await json(...listed('model>=0'))).rollouts).toMatchObject([{ line: 2 }]);
  expect((await json(...listed('is:score-stale'))).rollouts).toMatchObject([{ line: 1 }]);
  expect((await run(...listed('is:scored'))).stderr).toContain('scored 1 rollout with other images');
  expect(await stored(set.key, '--images', 'b')).toEqual({ 2: ofA[2] });

  await succeed('scores', 'rename', set.key, 'mine');
  expect(await score('b')).toMatchObject({ scored: 1, earlier: 1, stale: 1, set: { name: 'mine' } });
  const ofB = await stored();
  expect(ofB[1]).not.toEqual(ofA[1]);
  expect(await stored('mine', '--images', 'a')).toEqual(ofA);

  expect(await score('a')).toMatchObject({ scored: 0, earlier: 2 });
  expect(await stored()).toEqual(ofA);
  expect(await score('a', '--force')).toMatchObject({ scored: 2, earlier: 0 });
});

test('an output, a journal and an imported shard all know which images they are of', async () => {
  const { cwd, run, succeed, json, score, lines } = await twoFolders();
  const shard = ['--shard', '0/1', '--out', 'shard.jsonl'];
  await score('a', ...shard);
  const ofA = lines('shard.jsonl');
  cpSync(join(cwd, 'shard.jsonl'), join(cwd, 'resumed.jsonl.unfinished'));
  await succeed('scores', 'import', 'shard.jsonl');
  expect((await json('list', 'data.jsonl', '--images', 'b', '--where', 'is:score-stale')).matches).toBe(1);

  expect(await score('b', ...shard)).toMatchObject({ scored: 1, earlier: 1, stale: 1 });
  const ofB = lines('shard.jsonl');
  expect(ofB).toMatchObject([{ line: 1 }, ofA[1]]);
  expect(ofB[0].scores).not.toEqual(ofA[0].scores);
  expect(await score('b', '--out', 'resumed.jsonl')).toMatchObject({ scored: 1, earlier: 1 });
  expect(lines('resumed.jsonl')).toEqual(ofB);

  writeFileSync(join(cwd, 'b/images/x.png'), 'not an image');
  writeFileSync(join(cwd, 'b/images/y.png'), 'not an image');
  expect(await run('scores', 'export', 'data.jsonl', '--images', 'b', '--out', 'none.jsonl')).toMatchObject(
    failure('scored 2 rollouts with other images'),
  );
});

test('an image that has become unusable gets an error, and not the scores that it had', async () => {
  const { cwd, run, model, score, lines } = await twoFolders();
  await score('a', '--out', 'scores.jsonl');
  writeFileSync(join(cwd, 'a/images/x.png'), 'not an image');
  expect((await run('score', 'data.jsonl', ...model, '--images', 'a', '--out', 'scores.jsonl')).code).toBe(3);
  expect(lines('scores.jsonl').map(({ error }) => error)).toEqual([
    expect.stringContaining('not a PNG'),
    undefined,
  ]);
});

test('copies of a rollout whose paths lead to different images each have their own scores', async () => {
  const { cwd, json, succeed, model, lines } = await twoFolders();
  for (const folder of ['a', 'b']) cpSync(join(cwd, 'data.jsonl'), join(cwd, folder, 'data.jsonl'));
  const both = ['a/data.jsonl', 'b/data.jsonl'];
  await succeed('score', ...both, ...model);
  expect(await json('score', ...both, ...model)).toMatchObject({ scored: 0, earlier: 4 });
  await succeed('scores', 'export', ...both, '--out', 'both.jsonl');
  const [ofA, , ofB] = lines('both.jsonl');
  expect(ofA.rollout).toBe(ofB.rollout);
  expect(ofA.scores).not.toEqual(ofB.scores);
});

test('an image is read again only when its size or time differs', async () => {
  const { cwd, json, score } = await twoFolders();
  const path = join(cwd, 'a/images/x.png');
  const stale = async () =>
    (await json('list', 'data.jsonl', '--images', 'a', '--where', 'is:score-stale')).matches;
  utimesSync(path, 1000, 1000);
  await score('a');
  utimesSync(path, 2000, 2000);
  expect(await stale()).toBe(0);
  writeFileSync(path, Buffer.alloc(statSync(path).size));
  utimesSync(path, 2000, 2000);
  expect(await stale()).toBe(0);
  utimesSync(path, 3000, 3000);
  expect(await stale()).toBe(1);
});

test('scores that name no images are used as they are, until a job makes them again', async () => {
  const { cwd, succeed, json, score, lines } = await twoFolders();
  await score('a', '--out', 'scores.jsonl');
  const earlier = lines('scores.jsonl').map((line) => ({ ...line, imageDigest: undefined }));
  writeFileSync(join(cwd, 'scores.jsonl'), toJsonLines(earlier));
  await succeed('scores', 'import', 'scores.jsonl');
  expect((await json('list', 'data.jsonl', '--images', 'b', '--where', 'is:scored')).matches).toBe(2);
  expect(await score('b')).toMatchObject({ scored: 2, earlier: 0 });
  expect(await score('b', '--out', 'scores.jsonl')).toMatchObject({ scored: 2, earlier: 0 });
});

test('the editor withdraws the scores of an image that is replaced while it is open', async () => {
  const { cwd } = await twoFolders();
  renameSync(join(cwd, 'a/images'), join(cwd, 'images'));
  const { session, host, view, list, stop } = openEngine(cwd, [join(cwd, 'data.jsonl')]);
  session.workbench.settings = { ...session.workbench.settings, device: 'cpu' };
  onTestFinished(() => editorScoring(session.workbench).unload());
  const scoreAll = () => host('scores.run', { model: 'model', protocol: '', baseModel: '', scope: 'all' });
  await scoreAll();
  await list();
  const before = (await stop(0)).steps[0].model;
  expect(await view('scores.heatMap')).toMatchObject({ scored: 2, stale: 0 });

  cpSync(join(cwd, 'b/images/x.png'), join(cwd, 'images/x.png'));
  const shown = await stop(0);
  expect(shown.steps[0].model).toBeUndefined();
  expect(shown.scores).toMatchObject([{ error: expect.stringContaining('not the one that was scored') }]);
  expect(await view('scores.heatMap')).toMatchObject({ scored: 1, stale: 1 });
  expect(await scoreAll()).toMatchObject({ scored: 1, earlier: 1, stale: 1 });
  expect(Math.abs((await stop(0)).steps[0].model - before)).toBeGreaterThan(0);
});
