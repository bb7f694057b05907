import { hash } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { plannedSet, succeed, trainingFiles, unzip } from '../../fixtures/eval-set';
import { runCli } from '../../support/cli';
import { dataPath, noData } from '../../support/data';
import { parseJsonLines, tempFolder } from '../../support/temp';

const labelsIn = (path: string) =>
  parseJsonLines(readFileSync(path, 'utf8')).map((row) => row.response.process_correctness);

test('disputes block the export until each is settled, and a majority never settles a tie', async () => {
  const names = ['a', 'b', 'c'];
  const set = await plannedSet({ annotators: names, overlap: 3, size: 4 });
  // Step 1 is unanimous, step 2 has a majority, and step 3 is a tie.
  const votes = { a: [1, -1, 1], b: [1, -1, 0], c: [1, 0, -1] };
  for (const name of names) await set.annotator(name).labelAll((step) => votes[name][step]);
  const before = await set.report();
  expect(before).toMatchObject({ steps: { agreed: 4, disputed: 8, unlabelled: 0 }, ties: 4, ready: 0 });
  const shown = await set.lead.view('evalset.view', { task: { kind: 'disputed' }, row: 0 });
  expect(shown.remarks[1].votes).toEqual([{ label: 0 }, { label: -1 }, { label: -1 }]);

  const blocked = await runCli(['evalset', 'export', 'bench', '--out', 'out'], { cwd: set.root });
  expect([blocked.code, existsSync(join(set.root, 'out'))]).toEqual([1, false]);
  expect(blocked.stderr).toMatch(/8 disputed steps.*adjudicate "bench" --open/);
  const left = await succeed(
    set.root,
    'evalset',
    'adjudicate',
    'bench',
    '--majority',
    '--decide',
    '2.3=neutral',
  );
  expect(left.steps.map(({ place }) => place)).toEqual(['1.3', '3.3', '4.3']);
  expect((await set.report()).agreement).toEqual(before.agreement);
  const exported = await succeed(set.root, 'evalset', 'export', 'bench', '--out', 'out', '--leave-out');
  expect(exported).toMatchObject({ test: 1, leftOut: 3, images: 1 });
  expect(labelsIn(join(set.root, 'out/test.jsonl'))).toEqual([[1, -1, 0]]);
  const again = set.lead.host('evalset.export', { path: set.path, out: exported.folder, leaveOut: true });
  await expect(again).rejects.toThrow('already holds something');
});

test('a missing vote is waited for, a skip is not, and gold accuracy counts the answered steps', async () => {
  const set = await plannedSet({ size: 4, gold: 2 });
  const [a, b] = ['annotator-a', 'annotator-b'].map(set.annotator);
  const [gold, , plain, other] = set.plan().rollouts.map(({ id }) => id);
  await a.labelAll();
  await b.labelAll((step, { id }) => (id === other ? undefined : step === 0 ? -1 : 1));
  await b.edit(plain, { step: null, skip: 'unreadable' });
  const edits = [1, 1, -1].map((label, step) => ({ step, label }));
  await set.lead.view('evalset.edit', { task: { kind: 'gold' }, rollout: gold, edits });
  expect(await set.report()).toMatchObject({
    annotators: [
      { done: 4, skipped: 0, gold: { right: 2, of: 3 } },
      { done: 3, skipped: 1, gold: { right: 1, of: 3 } },
    ],
    steps: { decided: 3, agreed: 5, disputed: 1, unlabelled: 3 },
    gold: { rollouts: 2, unanswered: 1 },
    skips: [{ row: 2, annotator: 'annotator-b', reason: 'unreadable' }],
    agreement: { steps: 6 },
  });
});

test('an audit draws a tenth, and a split that went back is held until it is accepted', async () => {
  const root = tempFolder(trainingFiles(20));
  const set = await plannedSet({ size: 80, splitSize: 40, annotators: ['a'], overlap: 1 }, root);
  const annotator = set.annotator('a');
  await annotator.labelAll();
  const task = { kind: 'audit', split: 'a/2' };
  const sample = await set.lead.view('evalset.items', { task });
  expect(sample).toHaveLength(4);
  expect(set.plan().splits[1].rows).toEqual(expect.arrayContaining(sample.map(({ row }) => row)));
  const judge = (accepted: boolean) => set.lead.view('evalset.judge', { split: 'a/2', accepted, note: '' });
  await expect(judge(false)).rejects.toThrow('Write a note');
  const edits = [{ step: 1, label: -1, note: 'The bar reads 41.' }];
  await set.lead.view('evalset.edit', { task, rollout: sample[0].id, edits });
  expect((await set.report()).splits[1].audit).toMatchObject({ steps: 12, differing: 1, notes: 1 });

  await succeed(root, 'evalset', 'audit', 'bench', 'a/2', '--send-back', 'Look closer.');
  const states = async () => (await set.report()).splits.map(({ state }) => state);
  expect(await states()).toEqual(['to audit', 'sent back']);
  expect(await set.report()).toMatchObject({ ready: 40, steps: { 'sent back': 119, decided: 1 } });
  expect(await set.lead.view('evalset.items', { task })).not.toEqual(sample);
  const { packs } = await succeed(root, 'evalset', 'pack', 'bench', '--out', 'packs');
  const files = await unzip(join(root, packs[0]));
  expect(JSON.parse(files['pack.json'].toString()).splits[1].verdict).toMatchObject({
    note: 'Look closer.',
    stepNotes: [{ rollout: sample[0].id, step: 1, note: 'The bar reads 41.' }],
  });
  expect(Object.values(files).join()).not.toMatch(/"label": ?-1/);

  await annotator.edit(sample[0].id, { step: 1, label: -1 });
  expect(await states()).toEqual(['to audit', 'changed']);
  await judge(true);
  expect(await states()).toEqual(['to audit', 'accepted']);
  expect((await set.report()).ready).toBe(80);
});

test('the export has dev and test apart, hashes that hold, and a card without names or markup', async () => {
  const files = trainingFiles(4);
  files['data/<b>shapes|x.jsonl'] = files['data/shapes.jsonl'];
  delete files['data/shapes.jsonl'];
  const set = await plannedSet({ size: 16, dev: 0.25 }, tempFolder(files));
  for (const name of ['annotator-a', 'annotator-b']) await set.annotator(name).labelAll((step) => 1 - step);
  const out = join(set.root, 'out');
  await set.lead.host('evalset.export', { path: set.path, out, leaveOut: false });
  const read = (name: string) => readFileSync(join(out, name), 'utf8');
  const [dev, test] = ['dev.jsonl', 'test.jsonl'].map((name) => parseJsonLines(read(name)));
  expect([dev.length, test.length]).toEqual([4, 12]);
  expect(test.filter((row) => dev.some(({ question }) => question === row.question))).toEqual([]);
  const sums = read('SHA256SUMS')
    .trim()
    .split('\n')
    .map((line) => line.split('  '));
  expect(new Set(sums.map(([, name]) => name))).toEqual(
    new Set(['test.jsonl', 'dev.jsonl', ...[...dev, ...test].flatMap((row) => row.image)]),
  );
  for (const [sum, name] of sums) expect(hash('sha256', readFileSync(join(out, name)))).toBe(sum);
  const card = read('README.md');
  for (const part of [
    '| test.jsonl | 6 | 12 | 36 | 12 | 12 | 12 |',
    '| \\<b>shapes\\|x | 4 | 8 |',
    '| All | 48 | 1.000 |',
    'seed 0, balanced by source',
    hash('sha256', read('test.jsonl')),
    '> # How to label',
  ])
    expect(card).toContain(part);
  expect(card).not.toMatch(new RegExp(`annotator-a|${set.root}`));
});

test.skipIf(noData)("relabelling the benchmark's real rows gives its own lines back", async () => {
  const path = dataPath('visualprocessbench/test.jsonl');
  const root = tempFolder();
  const planned = await succeed(root, 'evalset', 'plan', path, '--name', 'real', '--annotators', 'a');
  const originals = readFileSync(path, 'utf8').trim().split('\n');
  const { rollouts } = JSON.parse(readFileSync(join(planned.path, '../plan.json'), 'utf8'));
  const lines = rollouts.map(({ origin }) => originals[origin.line - 1]);
  const decisions = lines.flatMap((line, row) =>
    JSON.parse(line).response.process_correctness.map(
      (label, step) => `--decide=${row + 1}.${step + 1}=${label}`,
    ),
  );
  await succeed(root, 'evalset', 'adjudicate', 'real', ...decisions);
  await succeed(root, 'evalset', 'export', 'real', '--out', 'out');
  const written = readFileSync(join(root, 'out/test.jsonl'), 'utf8').trim().split('\n');
  const unnumbered = (line: string) => line.replace(/("images\/\w+\/)[\w.]+"/g, '$1"');
  expect(written).toHaveLength(8);
  expect(written.map(unnumbered)).toEqual(lines.map(unnumbered));
  const imageOf = (folder: string, line: string) => readFileSync(join(folder, JSON.parse(line).image[0]));
  expect(imageOf(join(root, 'out'), written[0]).equals(imageOf(join(path, '..'), lines[0]))).toBe(true);
});
