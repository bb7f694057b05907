import { appendFileSync, readFileSync, renameSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { describe, expect, onTestFinished, test } from 'vitest';
import { LiveDataset } from '../../../extension/app/browse/live-dataset';
import { findProblems } from '../../../extension/app/browse/problems';
import { rolloutView } from '../../../extension/app/browse/rollout-view';
import { defaultOptions, openDataset, type Dataset } from '../../../extension/app/dataset';
import { labelAction } from '../../../extension/app/labels/editing';
import { Workbench } from '../../../extension/app/workbench';
import { unwatchedJob } from '../../../extension/domain/job';
import { rawRow, rawRows } from '../../fixtures/formats/rows';
import { tempFolder, toJsonLines } from '../../support/temp';

/** Each labelled step as "answer:step". */
const labelled = (dataset: Dataset) =>
  Array.from(dataset.corpus.allRows(), (row) => rolloutView(dataset, row)).flatMap(({ answer, marks }) =>
    marks.map(({ step }) => `${answer}:${step}`),
  );

const detachedOf = async (dataset: Dataset) => (await findProblems(dataset, unwatchedJob)).detached.first;

/** Shows the third rollout, whose answer is 3, and gives a way to label its second step later. */
async function showing(content: string | Buffer, beside = {}) {
  const root = tempFolder({ 'a.jsonl': content, ...beside });
  const path = join(root, 'a.jsonl');
  const workbench = new Workbench(root);
  const live = new LiveDataset(workbench, [path], { ...defaultOptions }, () => undefined);
  onTestFinished(() => {
    live.close();
    workbench.project.close();
  });
  const now = () => live.ready(unwatchedJob.signal);
  const before = await now();
  const { id } = rolloutView(before, 2);
  const origin = { view: 'test', blind: false };
  return {
    root,
    path,
    workbench,
    before,
    now,
    label: () => workbench.project.labels.record(labelAction(before, id, [{ step: 1, label: -1 }], origin)),
  };
}

describe.each([
  ['JSON Lines', toJsonLines],
  ['a gzipped array', (rows: unknown[]) => gzipSync(JSON.stringify(rows))],
])('%s that changes between showing a step and labelling it', (_, encode) => {
  const rows = rawRows(5);

  test('reordered, even at the same size and time: the label follows its rollout', async () => {
    const { path, now, label } = await showing(encode(rows));
    const { atime, mtime } = statSync(path);
    writeFileSync(path, encode([rows[2], rows[0], rows[1], rows[4], rows[3]]));
    utimesSync(path, atime, mtime);
    label();
    expect(labelled(await now())).toEqual(['3:1']);
    expect(await detachedOf(await now())).toEqual([]);
  });

  test('given another step: the label lands on none, is listed, and returns with the old text', async () => {
    const { path, now, label } = await showing(encode(rows));
    const edited = structuredClone(rows);
    edited[2].steps_with_score.unshift(edited[0].steps_with_score[0]);
    writeFileSync(path, encode(edited));
    label();
    expect(labelled(await now())).toEqual([]);
    expect(await detachedOf(await now())).toMatchObject([
      { marks: [{ step: 1, text: 'Final answer: 3', label: -1 }] },
    ]);
    writeFileSync(path, encode(rows));
    expect(labelled(await now())).toEqual(['3:1']);
  });

  test('moved: the editor says so, and the label is found under the new name', async () => {
    const { root, path, workbench, now, label } = await showing(encode(rows));
    renameSync(path, join(root, 'moved.jsonl'));
    label();
    await expect(now()).rejects.toThrow('does not exist');
    expect(labelled(await openDataset(workbench, [join(root, 'moved.jsonl')], unwatchedJob))).toEqual([
      '3:1',
    ]);
  });
});

test('cut short: old rows are not read from the wrong place, and the label is kept and listed', async () => {
  const { path, before, now, label } = await showing(toJsonLines(rawRows(5)));
  writeFileSync(path, readFileSync(path).subarray(0, before.corpus.columns.offset[2] + 20));
  label();
  expect(() => before.corpus.read(1)).toThrow('was changed or moved');
  const { badLines, detached } = await findProblems(await now(), unwatchedJob);
  expect(badLines).toMatchObject([{ first: [{ line: 3, cause: expect.stringContaining('cut short') }] }]);
  expect(detached.first).toHaveLength(1);
});

test('grown: old rows stay readable, and new ones appear', async () => {
  const { path, before, now, label } = await showing(toJsonLines(rawRows(5)));
  appendFileSync(path, toJsonLines([rawRow(5)]));
  label();
  expect(labelled(before)).toEqual(['3:1']);
  expect((await now()).corpus.rowCount).toBe(6);
});

test('grown while it is read through a mapping: what is shown stays readable until the new rows are there', async () => {
  const row = (n: number) => ({ task: `Q${n}`, trace: ['one', 'two'] });
  const maps = JSON.stringify({ version: 1, maps: [{ question: 'task', steps: 'trace' }] });
  const { path, before, now, label } = await showing(toJsonLines([0, 1, 2].map(row)), {
    '.prm-lens/field-maps.json': maps,
  });
  appendFileSync(path, `${toJsonLines([row(3)])}{"task": "Q4", "tra`);
  label();
  const halfWritten = await now();
  expect([before.corpus.read(2).question, halfWritten.corpus.rowCount]).toEqual(['Q2', 4]);
  appendFileSync(path, 'ce": ["one"]}\n');
  expect((await now()).corpus).toMatchObject({ rowCount: 5, files: [{ badLineCount: 0 }] });
  expect(rolloutView(halfWritten, 2).marks).toMatchObject([{ step: 1, label: -1 }]);
});

test('rewritten longer, with rows of equal length: an old index never gives another rollout', async () => {
  const { path, before } = await showing(toJsonLines([1, 6, 1, 6].map((n) => rawRow(n))));
  writeFileSync(path, toJsonLines([6, 1, 6, 1, 6].map((n) => rawRow(n))));
  expect(() => before.corpus.read(2)).toThrow('was changed or moved');
});
