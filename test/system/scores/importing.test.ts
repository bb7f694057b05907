import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openEngine } from '../../fixtures/engine';
import { rawRow } from '../../fixtures/raw-rows';
import { toJsonLines } from '../../support/temp';
import { failure, rowsWithIds, scoreProject } from './score-project';

const [low, middle, high] = [
  [0.1, 0],
  [0.5, 0.6],
  [0.9, 1],
];
const inOrder = [{ scores: low }, { scores: middle }, { scores: high }];

test('lines without ids go by order, whatever their line ends, blank lines and byte-order mark', async () => {
  const { importLines, stored } = scoreProject(rowsWithIds('a', 'b', 'c'));
  const text = `\uFEFF${inOrder.map((line) => JSON.stringify(line)).join('\r\n\r\n')}`;
  expect((await importLines(text)).stdout).toBe('Imported 3 rollouts of mine. They were matched by order.\n');
  expect(await stored()).toEqual({ 1: low, 2: middle, 3: high });
  await importLines(JSON.stringify(inOrder.toReversed(), null, 2), 'list');
  expect(await stored('list')).toEqual({ 1: high, 2: middle, 3: low });
});

test("the data set's own ids match as numbers or text, and the same type goes first", async () => {
  const { importLines, stored } = scoreProject(rowsWithIds(7, '7', 0, '9'));
  const { stdout } = await importLines([
    { id: 9, scores: high },
    { id: '7', scores: middle },
    { id: '0', scores: [1, 1] },
    { id: 7, scores: low },
    { id: 7, scores: low },
  ]);
  expect(stdout).toContain('matched by "id"');
  expect(await stored()).toEqual({ 1: low, 2: middle, 3: [1, 1], 4: high });
});

test('ids that differ only beyond the precision of a double are told apart', async () => {
  const data = toJsonLines(rowsWithIds('9007199254740992', '9007199254740993')).replace(/"(\d{16})"/g, '$1');
  const { importLines, stored } = scoreProject(data);
  await importLines('{"id": 9007199254740993, "scores": [0.9, 1]}');
  expect(await stored()).toEqual({ 2: high });
});

test('an id matches however its accents are encoded', async () => {
  const { importLines, stored } = scoreProject(rowsWithIds('e', '\u00e9'));
  await importLines([{ id: 'e\u0301', scores: high }]);
  expect(await stored()).toEqual({ 2: high });
});

test('lines that show another order by some other field are refused', async () => {
  const { importLines, stored } = scoreProject(
    ['x', 'y'].map((name) => rawRow(name, [8, 0], { sample_id: name })),
  );
  const lines = [
    { sample_id: 'x', scores: low },
    { sample_id: 'y', scores: high },
  ];
  expect(await importLines(lines.toReversed())).toMatchObject(
    failure('has the "sample_id" of another rollout'),
  );
  await importLines(lines);
  expect(await stored()).toEqual({ 1: low, 2: high });
});

test('a uid that the data set has is not passed over for the order', async () => {
  const { importLines, stored } = scoreProject(['x', 'y'].map((uid) => rawRow(uid, [8, 0], { uid })));
  await importLines([
    { uid: 'y', scores: high },
    { uid: 'x', scores: low },
  ]);
  expect(await stored()).toEqual({ 1: low, 2: high });
});

test.each(['id', 'rollout'])('our id matches under "%s"', async (field) => {
  const { json, importLines, stored } = scoreProject(rowsWithIds('a', 'b'));
  const { rollouts } = await json('list', 'data.jsonl');
  expect((await importLines([{ [field]: rollouts[1].id, scores: high }])).stdout).toContain('by rollout id');
  expect(await stored()).toEqual({ 2: high });
});

test("an id that rollouts share is taken only in the data set's order", async () => {
  const { importLines, stored } = scoreProject(rowsWithIds(1, 1, 2));
  const withIds = (...ids: number[]) => ids.map((id, at) => ({ id, ...inOrder[at] }));
  expect(await importLines(withIds(2, 1, 1))).toMatchObject(
    failure(/Line 2 of .* has the id 1, which 2 rollouts share, such as line 1 of .* and line 2 of/),
  );
  await importLines(withIds(1, 1, 2));
  expect(await stored()).toEqual({ 1: low, 2: middle, 3: high });
});

test('a rollout that the data set has twice keeps its first scores, and a NaN is no score', async () => {
  const { importLines, stored } = scoreProject(['a', 'a', 'b'].map((name) => rawRow(name, [8, 0])));
  const { stdout } = await importLines(`${toJsonLines(inOrder.slice(0, 2))}{"scores": [NaN, 0.5]}`);
  expect(stdout).toMatch(/1 of them without scores.*repeats 1 rollout that the file scores differently/);
  expect(await stored()).toEqual({ 1: low, 2: low, 3: 'The file has a score that is not a number.' });
});

test.each<[string, object[] | string, RegExp]>([
  [
    'another step count',
    `\n{"scores": [0, 1]}\n{"scores": [0.5]}`,
    /Line 3 of .* has 1 score, .*line 2 of .* has 2 steps/,
  ],
  ['an empty list', [{ id: 'a', scores: [] }], /Line 1 of .* has 0 scores/],
  ['a logit', [{ scores: low }, { scores: [0.5, -2.5] }], /Line 2 of .* step 2 is -2.5.*from 0 to 1/],
  ['a truth value', [{ id: 'a', scores: [true, false] }], /step 1 is true, and not a number/],
  ['another field', [{ rewards: low }], /Line 1 of .* no "scores"; its fields are rewards/],
  ['too few lines', [{ scores: low }], /1 line of scores, and the data set has 2 rollouts/],
  ['an id on some lines', [{ id: 'a', scores: low }, { scores: high }], /Line 2 of .* has no id/],
  [
    'an id twice',
    [
      { id: 'a', scores: low },
      { id: 'a', scores: high },
    ],
    /Line 2 of .* repeats the id "a" of line 1/,
  ],
  ['only unknown ids', [{ id: 'z', scores: low }], /the id "z".*None of its lines matches/],
  ['only errors', [{ id: 'a', error: 'Out of memory' }], /no rollout with a number for each step/],
  ['a cut line', '{"scores": [0, 1]}\n{"scores": [0', /Line 2 of .* not valid JSON/],
  ['nothing', '\n', /There are no scores in/],
])('a file with %s is refused, and nothing is stored', async (_, content, cause) => {
  const { cwd, importLines } = scoreProject(rowsWithIds('a', 'b'));
  expect(await importLines(content)).toMatchObject(failure(cause));
  expect(existsSync(join(cwd, '.prm-lens'))).toBe(false);
});

test('ids are not dropped for the order where the data set has none', async () => {
  const { importLines } = scoreProject([rawRow('a', [8, 0])]);
  expect(await importLines([{ id: 0, scores: low }])).toMatchObject(
    failure('the data set has no "id" field'),
  );
});

test('lines of other rollouts are left out only when that is asked for', async () => {
  const { importLines, stored, names } = scoreProject(rowsWithIds('a', 'b'));
  const lines = [
    { id: 'b', scores: high },
    { id: 'z', scores: low },
  ];
  expect(await importLines(lines)).toMatchObject(failure(/Line 2 of .* the id "z".*--skip-unmatched/));
  expect(await names()).toEqual([]);
  expect((await importLines(lines, 'mine', '--skip-unmatched')).stdout).toContain('Left out 1 line');
  expect(await stored()).toEqual({ 2: high });
});

test('a second import under a name adds to its set, and replaces scores only with --force', async () => {
  const { importLines, stored, names } = scoreProject(rowsWithIds('a', 'b'));
  for (const id of ['a', 'a', 'b']) expect((await importLines([{ id, scores: low }])).code).toBe(0);
  const changed = [{ id: 'b', scores: high }];
  expect(await importLines(changed)).toMatchObject(failure(/other scores for 1 rollout.*--force/));
  expect(await stored()).toEqual({ 1: low, 2: low });
  expect((await importLines(changed, 'mine', '--force')).stdout).toMatch(
    /Replaced .* 1 rollout.*keeps 1 rollout/,
  );
  expect(await stored()).toEqual({ 1: low, 2: high });

  await importLines([{ id: 'a', scores: low }], 'other');
  expect(await names()).toEqual(['other', 'mine']);
  expect(await stored('other')).toEqual({ 1: low });
});

test("our own format is checked against the data set, and a model's set takes no plain lines", async () => {
  const { json, importLines, names } = scoreProject(rowsWithIds('a'));
  const [{ id }] = (await json('list', 'data.jsonl')).rollouts;
  const line = { formatVersion: 1, rollout: id, scores: low, set: { key: 'k', name: 'prm', kind: 'model' } };
  const foreign = { ...line, rollout: '0'.repeat(32) };
  expect(await importLines([foreign])).toMatchObject(failure('match no rollout of this data set'));
  expect(await importLines([{ ...line, scores: [1] }])).toMatchObject(failure(/Line 1 .* has 2 steps/));
  expect((await importLines([line, foreign])).stdout).toContain(
    '2 rollouts of mine. 1 is not in this data set.',
  );
  expect(await importLines([{ scores: high }], 'mine', '--force')).toMatchObject(
    failure('Another score set'),
  );
  expect(await names()).toEqual(['mine']);
});

test('two files of one name are told apart by their folders, and the bare name means neither', async () => {
  const predictions = (scores: number[]) =>
    JSON.stringify([
      { labels_per_step: [1, -1], meta: { question: 'What does r0 show?' }, prm_scores: [scores] },
    ]);
  const { run, succeed, stored, names } = scoreProject(rowsWithIds('a'), {
    'early/predictions.json': predictions(low),
    'late/predictions.json': predictions(high),
  });
  for (const folder of ['early', 'late', 'late'])
    await succeed('scores', 'import', `${folder}/predictions.json`, '--data', 'data.jsonl');
  expect(await names()).toEqual(['predictions.json [late]', 'predictions.json [early]']);
  expect(await stored('predictions.json [early]')).toEqual({ 1: low });
  expect(await run('scores', 'delete', 'predictions.json')).toMatchObject(
    failure('Several score sets are named'),
  );
});

test('the editor asks for a name, and before it leaves out or replaces scores', async () => {
  const { cwd, stored } = scoreProject(rowsWithIds('a', 'b'));
  const { host, view } = openEngine(cwd, [join(cwd, 'data.jsonl')]);
  const importing = (lines: object[], options: object = {}) => {
    writeFileSync(join(cwd, 'run.jsonl'), toJsonLines(lines));
    return host('scores.import', { files: [join(cwd, 'run.jsonl')], ...options });
  };
  const lines = [
    { id: 'a', scores: low },
    { id: 'z', scores: low },
  ];
  const name = 'run.jsonl';
  expect(await importing(lines)).toEqual({ option: 'name', text: name });
  expect(await importing(lines, { name })).toMatchObject({ option: 'skipUnmatched' });
  const { sets } = await importing(lines, { name, skipUnmatched: true });
  expect((await view('dataset.summary')).scoreSet).toBe(sets[0].set.key);

  const changed = [{ id: 'a', scores: high }];
  expect((await importing(changed)).text).toMatch(/.\/run\.jsonl$/);
  expect(await importing(changed, { name })).toMatchObject({ option: 'force' });
  await importing(changed, { name, force: true });
  expect(await stored(name)).toEqual({ 1: high });
});
