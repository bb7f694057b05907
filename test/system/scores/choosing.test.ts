import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { projectSink } from '../../../extension/app/scoring/project-scores';
import { unwatchedJob } from '../../../extension/domain/job';
import { openEngine } from '../../fixtures/engine';
import { rawRow } from '../../fixtures/raw-rows';
import { toJsonLines } from '../../support/temp';
import { failure, rowsWithIds, scoreProject } from './score-project';

const [low, high] = [{ scores: [0.1, 0.1] }, { scores: [0.9, 0.9] }];

/** "first" is low on line 1, and "second" on line 2. "elsewhere", the newest, is of other.jsonl. */
async function projectWithSets(...names: ('first' | 'second')[]) {
  const project = scoreProject(rowsWithIds('a', 'b'), {
    'other.jsonl': toJsonLines([rawRow('other', [8, 0])]),
    'unscored.jsonl': toJsonLines([rawRow('unscored', [8, 0])]),
    'other-scores.jsonl': toJsonLines([low]),
  });
  for (const name of names) await project.importLines(name === 'first' ? [low, high] : [high, low], name);
  await project.succeed(
    'scores',
    'import',
    'other-scores.jsonl',
    '--data',
    'other.jsonl',
    '--name',
    'elsewhere',
  );
  return project;
}

const where = ['--where', 'model<0.5'];

test('where several sets have scores for the data, no command takes one unasked', async () => {
  const { run, json } = await projectWithSets('first', 'second');
  for (const command of [
    ['list', 'data.jsonl', ...where],
    ['select', 'data.jsonl', ...where],
    ['convert', 'data.jsonl', '--to', 'prm', '--out', 'x.jsonl', ...where],
    ['evalset', 'plan', 'data.jsonl', '--name', 'set', '--annotators', 'annotator-a', ...where],
    ['scores', 'export', 'data.jsonl', '--out', 'x.jsonl'],
    ['eval', 'data.jsonl'],
    ['best-of-n', 'data.jsonl'],
  ]) {
    expect(await run(...command), command[0]).toMatchObject(failure(/"second", "first"\. .*--scores NAME/));
    expect(await run(...command, '--scores', 'third'), command[0]).toMatchObject(failure('"third"'));
  }
  expect((await json('list', 'data.jsonl', '--where', 'mc=0')).matches).toBe(2);
  expect((await json('best-of-n', 'data.jsonl', '--scores', 'first')).source.name).toBe('first');
});

test('a name or a key chooses the set, and the manifest names it', async () => {
  const { cwd, json, succeed, lines } = await projectWithSets('first', 'second');
  const [, second, first] = await json('scores', 'list');
  const listed = async (set: string) =>
    (await json('list', 'data.jsonl', ...where, '--scores', set)).rollouts;
  expect(await listed('first')).toMatchObject([{ line: 1 }]);
  expect(await listed(second.key)).toMatchObject([{ line: 2 }]);

  const limitsOf = async (name: string, ...args: string[]) => {
    await succeed(
      'select',
      'data.jsonl',
      '--ratio',
      '1',
      '--out',
      `${name}.jsonl`,
      '--scores',
      'first',
      ...args,
    );
    return JSON.parse(readFileSync(join(cwd, `${name}.manifest.json`), 'utf8')).limits;
  };
  expect((await limitsOf('low', ...where)).scoreSet).toEqual({ key: first.key, name: 'first' });
  expect(await limitsOf('zero', '--where', 'mc=0')).toEqual({ filter: 'mc=0' });

  await succeed('scores', 'export', 'data.jsonl', '--set', 'first', '--out', 'back.jsonl');
  expect(lines('back.jsonl')).toMatchObject([low, high]);
});

test("another data set's scores are neither a rival nor a default", async () => {
  const { run, json } = await projectWithSets('first');
  expect((await json('list', 'data.jsonl', ...where)).rollouts).toMatchObject([{ line: 1 }]);
  expect(await run('list', 'unscored.jsonl', ...where)).toMatchObject(
    failure('no model scores for this data set'),
  );
  expect((await json('list', 'unscored.jsonl', '--where=-is:scored')).matches).toBe(1);
  expect(
    await run('scores', 'export', 'data.jsonl', '--scores', 'elsewhere', '--out', 'x.jsonl'),
  ).toMatchObject(failure('elsewhere has no scores for this data set'));
});

test('the editor shows the only set that fits, and waits for a choice among several', async () => {
  const { cwd, importLines } = await projectWithSets('first');
  const paths = [join(cwd, 'data.jsonl')];
  const earlier = openEngine(cwd, paths);
  expect(await earlier.list('model<0.5')).toMatchObject([{ line: 1 }]);
  const { scoreSet, scoreSets } = await earlier.view('dataset.summary');
  expect(scoreSets.find(({ key }) => key === scoreSet).name).toBe('first');

  await importLines([high, low], 'second');
  expect(await earlier.list('model<0.5')).toMatchObject([{ line: 1 }]);
  const { list, view } = openEngine(cwd, paths);
  await expect(list('model<0.5')).rejects.toThrow('Several score sets');
  const summary = await view('dataset.summary');
  expect(summary.scoreSet).toBeUndefined();
  await view('dataset.configure', { scoreSet: summary.scoreSets[0].key });
  expect(await list('model<0.5')).toMatchObject([{ line: 2 }]);
});

test('sets are renamed and deleted, and a bad name changes nothing', async () => {
  const { run, succeed, names, stored } = await projectWithSets('first', 'second');
  expect(await run('scores', 'rename', 'first', 'second')).toMatchObject(failure('Another score set'));
  expect(await run('scores', 'rename', 'first', ' ')).toMatchObject(failure('needs a name'));
  expect(await run('scores', 'rename', 'first', 'mc')).toMatchObject(failure('Choose another name'));
  expect(await run('scores', 'delete', 'second', 'third')).toMatchObject(failure('no score set "third"'));
  expect(await names()).toEqual(['elsewhere', 'second', 'first']);
  await succeed('scores', 'rename', 'first', 'best');
  await succeed('scores', 'delete', 'second', 'elsewhere');
  expect(await names()).toEqual(['best']);
  expect(await stored('best')).toEqual({ 1: low.scores, 2: high.scores });
});

test('a new name outlasts more scoring, and a set that another process deleted is scored again', async () => {
  const { cwd, succeed, names } = scoreProject(rowsWithIds('a', 'b'));
  const { session, host, list } = openEngine(cwd, [join(cwd, 'data.jsonl')]);
  const dataset = await session.editors.get('editor')!.ready(unwatchedJob.signal);
  const { ids } = await dataset.content(unwatchedJob);
  const openSink = () => projectSink(dataset, { key: 'k', name: 'prm', kind: 'model' }, unwatchedJob);
  const book = session.workbench.project.scores;
  (await openSink()).save([{ rollout: ids.at(0), ...low }]);
  const revision = book.revision();
  await host('scores.rename', { key: 'k', name: 'best' });
  expect(book.revision()).not.toBe(revision);
  (await openSink()).save([{ rollout: ids.at(1), ...low }]);
  expect(await names()).toEqual(['best']);
  expect((await openSink()).isScored(0)).toBe(true);

  await succeed('scores', 'delete', 'best');
  const sink = await openSink();
  expect([sink.isScored(0), sink.isScored(1)]).toEqual([false, false]);
  sink.save([{ rollout: ids.at(1), ...high }]);
  expect(await list('is:scored')).toMatchObject([{ line: 2 }]);
});
