import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { annotatorAt, plannedSet, succeed } from '../../fixtures/eval-set';
import { runCli } from '../../support/cli';
import { parseJsonLines, tempFolder, toJsonLines } from '../../support/temp';

const names = ['a', 'b', 'c', 'd', 'e', 'f'];

test('verdicts that are given at once are all kept', async () => {
  const set = await plannedSet({ annotators: names, overlap: 6 });
  for (const name of names) await set.annotator(name).labelAll();
  for (const verdict of [['--accept'], ['--send-back', 'Look again.'], ['--accept']])
    await Promise.all(
      names.map((name) => succeed(set.root, 'evalset', 'audit', 'bench', `${name}/1`, ...verdict)),
    );
  expect(set.plan().splits.map(({ verdicts }) => verdicts.length)).toEqual(names.map(() => 3));
});

test('processes that write one vote file at once lose no line, and double none', async () => {
  const set = await plannedSet();
  await set.annotator('annotator-a').labelAll();
  const path = join(set.folder, 'votes/annotator-a.jsonl');
  const votes = parseJsonLines(readFileSync(path, 'utf8'));
  const later = (file: number) =>
    Array.from({ length: 200 }, (_, at) =>
      votes.map((vote) => ({ ...vote, time: new Date(200 * file + at) })),
    ).flat();
  const post = tempFolder({ '0.jsonl': toJsonLines(later(0)), '1.jsonl': toJsonLines(later(1)) });
  await Promise.all(
    [0, 0, 0, 1, 1, 1].map((file) =>
      succeed(set.root, 'evalset', 'import', 'bench', join(post, `${file}.jsonl`)),
    ),
  );
  expect(parseJsonLines(readFileSync(path, 'utf8'))).toHaveLength(401 * votes.length);
});

test('emptied decisions stop the set with a remedy, and come back', async () => {
  const set = await plannedSet();
  await succeed(
    set.root,
    'evalset',
    'adjudicate',
    'bench',
    '--decide',
    '1.1=negative',
    '--decide',
    '1.2=neutral',
  );
  writeFileSync(join(set.folder, 'decisions.jsonl'), '');
  await expect(set.report()).rejects.toThrow(/has lost 2 label events.*evalset restore/);
  const deciding = await runCli(['evalset', 'adjudicate', 'bench', '--decide', '2.1=1'], { cwd: set.root });
  expect(deciding.code).toBe(1);
  expect(await succeed(set.root, 'evalset', 'restore', 'bench')).toMatchObject({ files: 0, events: 2 });
  expect((await set.report()).steps.decided).toBe(2);
});

test('a lost folder comes back with its votes, verdicts and images', async () => {
  const set = await plannedSet();
  for (const name of ['annotator-a', 'annotator-b']) await set.annotator(name).labelAll();
  await succeed(set.root, 'evalset', 'audit', 'bench', 'annotator-a/1', '--accept');
  const before = await succeed(set.root, 'evalset', 'status', 'bench');
  rmSync(set.folder, { recursive: true });
  await succeed(set.root, 'evalset', 'restore', 'bench');
  expect(await succeed(set.root, 'evalset', 'status', 'bench')).toEqual(before);
  expect(await succeed(set.root, 'evalset', 'export', 'bench', '--out', 'out')).toMatchObject({
    test: 8,
    images: 4,
  });
  const { stderr } = await runCli(['evalset', 'restore', 'pilot'], { cwd: set.root });
  expect(stderr).toContain('There is no backup of the eval set "pilot"');
});

test('with the whole project lost, the same plan takes the returned votes', async () => {
  const set = await plannedSet();
  await set.annotator('annotator-a').labelAll();
  await succeed(set.root, 'evalset', 'return', 'bench', '--annotator', 'annotator-a', '--out', 'a.jsonl');
  rmSync(join(set.root, '.prm-lens'), { recursive: true });
  const again = await plannedSet({}, set.root);
  expect(await succeed(set.root, 'evalset', 'import', 'bench', 'a.jsonl')).toMatchObject({
    added: 24,
    ofOtherPlan: 24,
  });
  expect((await again.report()).annotators[0].done).toBe(8);
});

test("an annotator's lost labels come back when they open their pack again", async () => {
  const [{ root }, laptop] = [await plannedSet(), tempFolder()];
  const { packs } = await succeed(root, 'evalset', 'pack', 'bench', '--out', laptop);
  const { path } = await succeed(laptop, 'evalset', 'unpack', packs[0]);
  await annotatorAt(laptop, path).labelAll();
  rmSync(join(laptop, '.prm-lens/eval-sets'), { recursive: true });
  expect(existsSync(path)).toBe(false);
  await succeed(laptop, 'evalset', 'unpack', packs[0]);
  expect(await annotatorAt(laptop, path).view('evalset.assignment')).toMatchObject({ done: 8 });
});
