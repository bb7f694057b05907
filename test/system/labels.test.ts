import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { openEngine } from '../fixtures/engine';
import { rawRow } from '../fixtures/raw-rows';
import { runCli } from '../support/cli';
import { parseJsonLines, tempFolder, toJsonLines } from '../support/temp';

const rows = [rawRow('bars', [16, 1, 0]), rawRow('pies', [16, 16]), rawRow('arcs', [2, 8])];

async function project(annotator?: string) {
  const root = tempFolder({ 'a.jsonl': toJsonLines(rows) });
  const engine = openEngine(root, [join(root, 'a.jsonl')], annotator);
  await engine.list();
  return { root, engine };
}

const labelsIn = (view: { marks: { step: number; label: number }[] }) =>
  view.marks.map(({ step, label }) => [step, label]);
const exported = async (root: string) => (await runCli(['labels', 'export', '--project', root])).stdout;

test('labels follow their rollout into a renamed, reordered and shortened file', async () => {
  const { root, engine } = await project();
  await engine.label(await engine.stop(0), 1, -1);
  await engine.label(await engine.stop(1), 0, 1);
  renameSync(join(root, 'a.jsonl'), join(root, 'b.jsonl'));
  writeFileSync(join(root, 'b.jsonl'), toJsonLines([rows[2], rawRow('bars', [3, 3, 3])]));
  const later = openEngine(root, [join(root, 'b.jsonl')]);
  expect(await later.list('label:negative')).toMatchObject([{ line: 2, labelled: 1 }]);
  expect(labelsIn(await later.stop(0))).toEqual([[1, -1]]);
  expect(await later.view('dataset.problems')).toMatchObject({
    detached: { count: 1, first: [{ question: 'What does pies show?' }] },
  });
});

test('the same words beside another image are another rollout', async () => {
  const root = tempFolder({ 'a.jsonl': toJsonLines([rows[0], { ...rows[0], image: 'images/other.png' }]) });
  const engine = openEngine(root, [root]);
  await engine.list();
  await engine.label(await engine.stop(0), 0, 1);
  expect(labelsIn(await engine.stop(1))).toEqual([]);
});

test('undo and redo append, and work after a restart', async () => {
  const { root, engine } = await project();
  const first = await engine.stop(0);
  await engine.label(first, 0, 1);
  await engine.label(first, 0, -1);
  engine.session.close();
  const later = openEngine(root, [join(root, 'a.jsonl')]);
  await later.list();
  const states = [];
  for (const direction of ['undo', 'undo', 'undo', 'redo']) {
    const change = await later.view('labels.revert', { direction });
    states.push(change && labelsIn(await later.stop(0)));
  }
  expect(states).toEqual([[[0, 1]], [], undefined, [[0, 1]]]);
  await later.label(first, 2, 0);
  expect(await later.view('labels.revert', { direction: 'redo' })).toBeUndefined();
  expect(parseJsonLines(await exported(root)).map(({ label }) => label)).toEqual([1, -1, 1, null, 1, 0]);
});

test('a note keeps the label, and the record that it was given blind', async () => {
  const { engine } = await project();
  const { view } = await engine.view('list.item', { position: 0, blind: true });
  await engine.label(view, 1, -1);
  const { id } = await engine.stop(0);
  const marks = await engine.view('labels.edit', {
    rollout: id,
    blind: false,
    edits: [{ step: 1, note: "'; DROP TABLE events; --", tag: 'logic' }],
  });
  expect(marks).toMatchObject([
    { label: -1, blind: true, tag: 'logic', note: "'; DROP TABLE events; --", annotator: 'annotator-a' },
  ]);
  await expect(engine.label({ id, blind: false }, 3, 1)).rejects.toThrow('no such step');
});

test('merging gives the same log in any order, and twice changes nothing', async () => {
  const [a, b] = [await project('annotator-a'), await project('annotator-b')];
  await a.engine.label(await a.engine.stop(0), 0, 1);
  await a.engine.label(await a.engine.stop(0), 0, 0);
  await b.engine.label(await b.engine.stop(0), 0, -1);
  const [fromA, fromB] = [await exported(a.root), await exported(b.root)];
  expect(parseJsonLines(fromB)).toEqual([
    {
      rollout: expect.stringMatching(/^[0-9a-f]{32}$/),
      step: 0,
      label: -1,
      annotator: 'annotator-b',
      time: expect.stringMatching(/Z$/),
      blind: false,
    },
  ]);
  const mail = tempFolder({
    'a.jsonl': fromA.split('\n').reverse().join('\r\n'),
    'b.jsonl': `<<<<<<< ours\n${fromB}=======\n${fromB}>>>>>>> theirs\n`,
  });
  const merge = async (root: string, name: string) =>
    JSON.parse((await runCli(['labels', 'import', join(mail, name), '--json'], { cwd: root })).stdout).added;
  expect([
    await merge(a.root, 'b.jsonl'),
    await merge(a.root, 'b.jsonl'),
    await merge(b.root, 'a.jsonl'),
    await merge(a.root, 'a.jsonl'),
  ]).toEqual([1, 0, 2, 0]);
  expect(await exported(a.root)).toBe(await exported(b.root));
  expect((await b.engine.stop(0)).marks).toMatchObject([
    { annotator: 'annotator-b', label: -1 },
    { annotator: 'annotator-a', label: 0 },
  ]);
});

test('a label wins over an imported one from a clock that runs ahead', async () => {
  const { root, engine } = await project();
  const view = await engine.stop(0);
  const file = join(tempFolder(), 'events.jsonl');
  writeFileSync(
    file,
    toJsonLines([
      { rollout: view.id, step: 0, label: 1, annotator: 'annotator-a', time: '2999-01-01T00:00:00Z' },
    ]),
  );
  await runCli(['labels', 'import', file, '--project', root]);
  expect(await engine.label(view, 0, -1)).toMatchObject([{ label: -1 }]);
});

const good = {
  rollout: 'a'.repeat(32),
  step: 0,
  label: 1,
  annotator: 'annotator-a',
  time: '2026-01-01T00:00:00Z',
};

test('events are imported from a JSON array or a gzipped file too', async () => {
  const root = tempFolder({
    'a.json': JSON.stringify([good, { ...good, step: 1 }], null, 2),
    'b.jsonl.gz': gzipSync(toJsonLines([{ ...good, step: 2 }])),
  });
  await runCli(['labels', 'import', 'a.json', 'b.jsonl.gz'], { cwd: root });
  expect(parseJsonLines(await exported(root)).map(({ step }) => step)).toEqual([0, 1, 2]);
});

test('one bad event imports nothing, and is named', async () => {
  const root = tempFolder({ 'events.jsonl': toJsonLines([good, { ...good, label: 2 }]) });
  expect(await runCli(['labels', 'import', 'events.jsonl'], { cwd: root })).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/Line 2 of .*events.jsonl.*"label"/),
  });
  expect(await exported(root)).toBe('');
});

test('the benchmark export takes whole rollouts only, and never replaces the data set', async () => {
  const { root, engine } = await project();
  await engine.label(await engine.stop(0), 0, 1);
  await engine.label(await engine.stop(1), 0, 0);
  await engine.label(await engine.stop(1), 1, -1);
  const out = join(tempFolder(), 'bench.jsonl');
  expect(await engine.host('labels.exportBench', { annotator: 'annotator-a', out })).toEqual({
    written: 1,
    partial: 1,
    skipped: 0,
    untouched: 1,
  });
  expect(parseJsonLines(readFileSync(out, 'utf8'))).toEqual([
    {
      image: ['images/pies.png'],
      question: 'What does pies show?',
      answer: '7',
      response: { steps: ['Step 1 of pies.', 'Step 2 of pies.'], process_correctness: [0, -1] },
      policy_model: '',
      data_source: 'a',
    },
  ]);
  await expect(
    engine.host('labels.exportBench', { annotator: 'annotator-a', out: join(root, 'a.jsonl') }),
  ).rejects.toThrow('one of the inputs');
});

test('an import starts a project that does not exist, and an export refuses one', async () => {
  const event = {
    rollout: 'a'.repeat(32),
    step: 0,
    label: 1,
    annotator: 'a',
    time: '2026-01-01T00:00:00.000Z',
  };
  const cwd = tempFolder({ 'events.jsonl': JSON.stringify(event) });
  const exportLabels = () => runCli(['labels', 'export', '--project', 'new'], { cwd });
  expect(await exportLabels()).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('new does not exist'),
  });
  await runCli(['labels', 'import', 'events.jsonl', '--project', 'new'], { cwd });
  expect(JSON.parse((await exportLabels()).stdout)).toMatchObject(event);
});
