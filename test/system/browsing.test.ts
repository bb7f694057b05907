import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { calls } from '../../extension/protocol/api';
import { openEngine } from '../fixtures/engine';
import { rawRow } from '../fixtures/raw-rows';
import { tempFolder, toJsonLines } from '../support/temp';

const modelSet = { key: 'test', name: 'Synthetic test scores', kind: 'imported' } as const;

test('a rollout shows its terms, rank, marks and disagreements', async () => {
  const root = tempFolder({
    'a.jsonl': toJsonLines([rawRow('flat', [16, 16]), rawRow('bars', [14, 1, 0, null]), rawRow('none', [0])]),
  });
  const engine = openEngine(root, [root]);
  await engine.list();
  engine.session.workbench.project.scores.save(modelSet, [
    { rollout: (await engine.stop(1)).id, scores: [0.9, 0.1, 0.8, 0.9] },
  ]);
  const view = await engine.stop(1);
  expect(view.bis).toMatchObject({
    mixture: 0.25,
    reliability: 15 / 32,
    value: 0.3 * (15 / 32),
    rank: 1,
    of: 3,
  });
  expect(view.steps.map(({ mc, disagreement }) => [mc.sampled, mc.low, disagreement])).toEqual([
    [true, false, undefined],
    [true, true, 'mc-positive'],
    [true, false, 'mc-zero'],
    [false, false, undefined],
  ]);
  expect((await engine.stop(2)).bis).toMatchObject({ rank: 3, tied: 1 });
  expect(await engine.view('list.seek', { to: 'disagreement', position: 1, step: 2 })).toEqual({
    position: 1,
    step: 1,
  });
  expect(await engine.list('', 'disagreement')).toMatchObject([
    { line: 2, disagreements: 2, lowMc: 1 },
    { line: 1 },
    { line: 3 },
  ]);
  await engine.view('dataset.configure', { threshold: 0.85 });
  expect(
    [await engine.list('disagree:mc-zero'), await engine.list('disagree:mc-positive')].map(
      (list) => list.length,
    ),
  ).toEqual([0, 1]);
});

test('a growing file is noticed, and its half-written line is listed until it is whole', async () => {
  const root = tempFolder({ 'a.jsonl': toJsonLines([rawRow('bars', [16])]) });
  const engine = openEngine(root, [root]);
  await engine.list();
  const line = toJsonLines([rawRow('pies', [4])]);
  appendFileSync(join(root, 'a.jsonl'), line.slice(0, 40));
  expect(await engine.list()).toHaveLength(1);
  expect((await engine.view('dataset.problems')).badLines).toMatchObject([
    { count: 1, first: [{ line: 2, cause: expect.stringContaining('JSON') }] },
  ]);
  appendFileSync(join(root, 'a.jsonl'), line.slice(40));
  await expect
    .poll(() => engine.view('dataset.summary'), { timeout: 10_000 })
    .toMatchObject({ rollouts: 2, badLines: 0 });
});

test('the list stays as it was while a filter cannot be read', async () => {
  const root = tempFolder({ 'a.jsonl': toJsonLines([rawRow('bars', [16]), rawRow('pies', [1])]) });
  const engine = openEngine(root, [root]);
  await engine.list('is:low-mc');
  await expect(engine.list('s:low')).rejects.toThrow('no field');
  expect(await engine.view('list.page', { start: 0, count: 5 })).toMatchObject([{ line: 2 }]);
});

test('cancelled indexing can be resumed, and nothing is exported from a part', async () => {
  const root = tempFolder({ 'a.jsonl': toJsonLines([rawRow('bars', [16])]) });
  const engine = openEngine(root, [root]);
  await engine.view('dataset.indexing', { action: 'cancel' });
  await expect(
    engine.host('labels.exportBench', { annotator: 'a', out: join(root, 'out.txt') }),
  ).rejects.toThrow('Resume');
  await engine.view('dataset.indexing', { action: 'resume' });
  expect(await engine.list()).toHaveLength(1);
});

/** All that a blind webview is sent about a data set whose hidden values are the given ones. */
async function seenBlind(counts: number[][], otherLabel: number, score: number) {
  const root = tempFolder({ 'a.jsonl': toJsonLines(counts.map((steps, row) => rawRow(`r${row}`, steps))) });
  const other = openEngine(root, [join(root, 'a.jsonl')], 'annotator-b');
  await other.list();
  await other.label(await other.stop(0), 0, otherLabel);
  other.session.workbench.project.scores.save(modelSet, [
    { rollout: (await other.stop(0)).id, scores: [score, score] },
  ]);
  const engine = openEngine(root, [join(root, 'a.jsonl')]);
  await engine.list('is:mixed', 'bis');
  await engine.view('dataset.configure', { blind: true });
  await expect(engine.view('list.page', { start: 0, count: 5 })).rejects.toThrow();
  const seen = [
    await engine.list(),
    await engine.list('', 'random'),
    await engine.stop(0),
    await engine.view('dataset.summary'),
  ];
  seen.push(
    await engine.view('rollout.view', { id: seen[2].id, blind: false }),
    await engine.label(seen[2], 1, 0),
  );
  return {
    engine,
    text: JSON.stringify(seen, (key, value) => (key === 'time' ? undefined : value)).replaceAll(root, ''),
  };
}

test('in blind mode the hidden values make no difference to anything that the page is sent', async () => {
  const { engine, text } = await seenBlind(
    [
      [16, 0],
      [1, 1],
    ],
    1,
    0.9,
  );
  expect(
    (
      await seenBlind(
        [
          [3, 9],
          [12, 0],
        ],
        -1,
        0.1,
      )
    ).text,
  ).toBe(text);
  expect(text).not.toContain('annotator-b');
  for (const filter of [
    'mc<1',
    'is:low-mc',
    'bis>0',
    'disagree:any',
    'by:annotator-b',
    'file-label:negative',
  ]) {
    await expect(engine.list(filter), filter).rejects.toThrow('blind mode');
  }
  await expect(engine.list('', 'bis')).rejects.toThrow('blind mode');
  await expect(engine.host('rollout.rawLine', { id: 'a'.repeat(32) })).rejects.toThrow('blind mode');
  for (const [name, { reach }] of Object.entries(calls)) {
    if (reach !== 'blind-view')
      await expect(engine.view(name), name).rejects.toThrow(reach === 'host' ? 'no call' : 'blind mode');
  }
});

test("the Select tab's choices and exclusions outlive the window", async () => {
  const root = tempFolder({ 'a.jsonl': toJsonLines([rawRow('bars', [16, 0])]), 'eval.txt': '' });
  const stateFolder = tempFolder();
  const first = openEngine(root, [root], 'annotator-a', stateFolder);
  const { choices } = await first.view('select.draft');
  await first.view('select.choose', { choices: { ...choices, ratio: 0.5 } });
  await first.host('select.exclude', { paths: [join(root, 'eval.txt')] });
  expect(await openEngine(root, [root], 'annotator-a', stateFolder).view('select.draft')).toMatchObject({
    choices: { ratio: 0.5 },
    excludeFiles: [join(root, 'eval.txt')],
  });
});
