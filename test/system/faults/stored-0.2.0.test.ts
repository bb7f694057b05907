import { cpSync, readFileSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openEngine } from '../../fixtures/engine';
import { annotatorAt, succeed } from '../../fixtures/eval-set';
import { runCli } from '../../support/cli';
import { parseJsonLines, tempFolder } from '../../support/temp';

// Release 0.2.0 wrote this fixture from synthetic data, and expected.json is what it read back. Neither is written again.
const fixture = join(import.meta.dirname, '../../fixtures/project-0.2.0');
const expected = JSON.parse(readFileSync(join(fixture, 'expected.json'), 'utf8'));

function restored() {
  const root = tempFolder();
  cpSync(fixture, root, { recursive: true });
  renameSync(join(root, 'stored'), join(root, '.prm-lens'));
  return root;
}

test('labels, queues, scores, re-measurements, selections and maps of 0.2.0 open', async () => {
  const root = restored();
  const linesWhere = async (path: string, filter: string) =>
    (await succeed(root, 'list', path, '--where', filter)).rollouts.map(({ line }) => line);
  expect(parseJsonLines((await runCli(['labels', 'export'], { cwd: root })).stdout)).toEqual(expected.events);
  for (const [filter, lines] of Object.entries(expected.filters))
    expect(await linesWhere('data', filter), filter).toEqual(lines);
  expect(await linesWhere('mapped.jsonl', 'by:annotator-b')).toEqual([1]);
  expect(await openEngine(root, [join(root, 'data')]).view('review.queues')).toMatchObject([
    { name: 'Estimate 1', total: 6, labelled: 2, negative: 1, missing: 0 },
    { name: 'Hunt 1', total: 3, labelled: 2, negative: 1, missing: 0 },
  ]);
});

test('an eval set of 0.2.0 takes its returned file, and exports the same bytes', async () => {
  const root = restored();
  const evalset = (...args: string[]) => succeed(root, 'evalset', ...args);
  const status = await evalset('status', 'bench');
  expect(status).toMatchObject({ annotators: expected.annotators, agreement: { alpha: expected.alpha } });
  expect(status.splits.map(({ state }) => state)).toEqual(['accepted', 'to audit', 'sent back']);
  expect(await evalset('import', 'bench', 'post/returned.jsonl')).toMatchObject({ read: 19, added: 1 });
  await evalset('audit', 'bench', 'annotator-c/1', '--accept');
  await evalset('export', 'bench', '--out', 'out');
  expect(readFileSync(join(root, 'out/SHA256SUMS'), 'utf8')).toBe(expected.sums);
  await succeed(root, 'select', 'data', '--ratio', '1', '--out', 'kept.jsonl');
  expect(parseJsonLines(readFileSync(join(root, 'kept.jsonl'), 'utf8'))).toHaveLength(6);
});

test("a pack of 0.2.0 opens with its labels and the lead's notes, and its labels return", async () => {
  const [root, laptop] = [restored(), tempFolder()];
  const { path } = await succeed(laptop, 'evalset', 'unpack', join(root, 'post/bench.annotator-c.prmpack'));
  const annotator = annotatorAt(laptop, path);
  const { done, splits } = await annotator.view('evalset.assignment');
  expect(done).toBe(6);
  const { note, stepNotes } = splits[0].verdict;
  expect([note, stepNotes[0].note]).toEqual(['Check each first step.', 'This only restates the question.']);
  await annotator.edit(stepNotes[0].rollout, { step: 0, label: 0 });
  await succeed(laptop, 'evalset', 'return', 'bench', '--out', 'back.jsonl');
  expect(await succeed(root, 'evalset', 'import', 'bench', join(laptop, 'back.jsonl'))).toMatchObject({
    added: 1,
  });
});
