import { appendFileSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { annotatorAt, plannedSet, succeed } from '../../fixtures/eval-set';
import { runCli } from '../../support/cli';
import { parseJsonLines, tempFolder, toJsonLines } from '../../support/temp';

test('the command line hands out, collects and reports, and a break does not count in the pace', async () => {
  const { root } = await plannedSet();
  const laptop = tempFolder({ 'strict.md': '\uFEFFBe strict.\r\n' });
  await succeed(root, 'evalset', 'guideline', 'bench', '--from', join(laptop, 'strict.md'));
  const { packs } = await succeed(
    root,
    'evalset',
    'pack',
    'bench',
    '--out',
    laptop,
    '--annotators',
    'annotator-b',
  );
  const annotator = annotatorAt(laptop, (await succeed(laptop, 'evalset', 'unpack', ...packs)).path);
  expect((await annotator.view('evalset.assignment')).guideline).toEqual({
    version: 2,
    text: 'Be strict.\n',
  });
  await annotator.labelAll();
  const out = join(laptop, 'labels.jsonl');
  await succeed(laptop, 'evalset', 'return', 'bench', '--out', out);
  // Four seconds a step, and an hour off after the tenth.
  const timed = parseJsonLines(readFileSync(out, 'utf8')).map((event, at) => ({
    ...event,
    time: new Date(4000 * at + (at < 10 ? 0 : 3_600_000)).toISOString(),
  }));
  writeFileSync(out, toJsonLines(timed));
  expect(await succeed(root, 'evalset', 'import', 'bench', out)).toMatchObject({ added: 24 });
  expect((await succeed(root, 'evalset', 'status', 'bench')).annotators).toMatchObject([
    { done: 0, secondsPerStep: null },
    { done: 8, secondsPerStep: 4 },
  ]);
});

test("undo and redo append to the annotator's file", async () => {
  const set = await plannedSet();
  const { view, task, edit, views } = set.annotator('annotator-a');
  const [{ id }] = await views();
  const labelNow = async () => (await set.annotator('annotator-a').views())[0].marks.at(0)?.label;
  for (const label of [1, -1]) await edit(id, { step: 0, label });
  for (const [direction, label] of [
    ['undo', 1],
    ['undo', undefined],
    ['redo', 1],
  ]) {
    expect(await view('evalset.revert', { task, direction })).toEqual({
      rollout: id,
      step: 0,
      changed: 1,
      kept: 0,
    });
    expect(await labelNow()).toBe(label);
  }
  const stored = parseJsonLines(readFileSync(join(set.folder, 'votes/annotator-a.jsonl'), 'utf8'));
  expect(stored.map(({ label }) => label)).toEqual([1, -1, 1, null, 1]);
});

test('undo leaves a newer label that another window gave', async () => {
  const set = await plannedSet();
  const { view, task, edit, views } = set.annotator('annotator-a');
  const [{ id }] = await views();
  const [vote] = await edit(id, { step: 0, label: 1 });
  const newer = { ...vote, label: -1, time: new Date(Date.parse(vote.time) + 5) };
  appendFileSync(join(set.folder, 'votes/annotator-a.jsonl'), toJsonLines([newer]));
  expect(await view('evalset.revert', { task, direction: 'undo' })).toMatchObject({ changed: 0, kept: 1 });
  expect((await views())[0].marks).toMatchObject([{ label: -1 }]);
});

test.for([
  ['half a line, as a power cut leaves it', (text: string) => text.slice(0, -40), [1, 0]],
  ['a whole line without its break', (text: string) => text.trimEnd(), [1, -1, 0]],
] as const)('labelling goes on in a file that ends in %s', async ([, damage, labels]) => {
  const set = await plannedSet();
  const { edit, views } = set.annotator('annotator-a');
  const [{ id }] = await views();
  await edit(id, { step: 0, label: 1 }, { step: 1, label: -1 });
  const path = join(set.folder, 'votes/annotator-a.jsonl');
  // A line that was never whole did not reach the backup either.
  rmSync(join(set.root, '.prm-lens/backups'), { recursive: true, force: true });
  writeFileSync(path, damage(readFileSync(path, 'utf8')));
  expect((await set.report()).annotators[0].labelledSteps).toBe(labels.length - 1);
  await edit(id, { step: 2, label: 0 });
  expect(parseJsonLines(readFileSync(path, 'utf8')).map(({ label }) => label)).toEqual(labels);
});

test("`labels import` refuses a file with one eval-set vote among the project's own events", async () => {
  const set = await plannedSet();
  const { edit, views } = set.annotator('annotator-a');
  await edit((await views())[0].id, { step: 0, label: 1 });
  const [vote] = parseJsonLines(readFileSync(join(set.folder, 'votes/annotator-a.jsonl'), 'utf8'));
  const other = tempFolder({ 'mixed.jsonl': toJsonLines([{ ...vote, step: 1, queue: undefined }, vote]) });
  const { code, stderr } = await runCli(['labels', 'import', 'mixed.jsonl'], { cwd: other });
  expect(stderr).toContain('holds the labels of an eval set, so nothing was imported');
  expect(code).not.toBe(0);
});
