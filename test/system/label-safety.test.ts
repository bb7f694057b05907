import { mkdirSync, renameSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { openEngine } from '../fixtures/engine';
import { rawRow } from '../fixtures/raw-rows';
import { runCli } from '../support/cli';
import { tempFolder, toJsonLines } from '../support/temp';

const rows = [rawRow('bars', [1, 11, 0]), rawRow('pies', [16, 2]), rawRow('arcs', [8, 1])];
const edited = (row) => ({ ...row, question: `${row.question} Look closely.` });
const moved = (row) => ({ ...row, image: row.image.replace('images/', 'pictures/') });

async function project(content = rows) {
  const root = tempFolder({ 'data/a.jsonl': toJsonLines(content) });
  const open = async (path = 'data/a.jsonl') => {
    const engine = openEngine(root, [join(root, path)]);
    await engine.list();
    return engine;
  };
  const rewrite = (changed) => writeFileSync(join(root, 'data/a.jsonl'), toJsonLines(changed));
  const cli = (...args: string[]) => runCli(args, { cwd: root });
  return { root, open, rewrite, cli, engine: await open() };
}

const edit = (engine, { id }, fields) =>
  engine.view('labels.edit', { rollout: id, blind: false, edits: [fields] });

async function queueOf(engine, kind: 'Hunt' | 'Estimate') {
  const queue = await engine.view(`review.start${kind}`, { size: 50, seed: 1, filter: '' });
  const item = (position: number, backward?) => engine.view('review.item', { queue, position, backward });
  const answer = ({ view, step }, fields) =>
    engine.view('review.answer', { queue, rollout: view.id, edits: [{ step, ...fields }] });
  const undo = () => engine.view('labels.revert', { direction: 'undo', queue });
  return { queue, item, answer, undo, progress: () => engine.view('review.progress', { queue }) };
}

function historyOf(root: string, events: object[]) {
  const path = join(root, 'events.jsonl');
  const defaults = { step: 0, label: 1, annotator: 'annotator-b', time: '2026-01-01T00:00:00Z' };
  writeFileSync(path, toJsonLines(events.map((event) => ({ ...defaults, ...event }))));
  return path;
}

describe('when the file changes', () => {
  test('the list says that its rollout has gone, and a label on the old text is listed at once', async () => {
    const { engine, rewrite } = await project();
    const shown = await engine.stop(0);
    await engine.label(await engine.stop(1), 0, 1);
    rewrite([edited(rows[0]), ...rows.slice(1)]);
    await engine.list();
    expect((await engine.view('dataset.problems')).detached.count).toBe(0);
    await engine.label(shown, 0, -1);
    expect((await engine.view('dataset.summary')).detached).toBe(1);
    const query = { filter: '', sort: 'file', edition: 0, find: { id: shown.id } };
    expect((await engine.view('list.query', query)).gone).toBe(true);
  });

  test('every item of a queue keeps its position, and those that have gone are passed over', async () => {
    const { engine, rewrite } = await project();
    const { item, progress } = await queueOf(engine, 'Estimate');
    const before = await Promise.all(Array.from({ length: 7 }, (_, position) => item(position)));
    const gone = before[0].view;
    rewrite(rows.filter(({ question }) => question !== gone.question));
    const left = before.filter(({ view }) => view.id !== gone.id);
    for (const { position, step, view } of left)
      expect(await item(position)).toMatchObject({ position, step, view: { id: view.id } });
    expect([(await item(0)).position, await item(0, true)]).toEqual([left[0].position, undefined]);
    expect(await progress()).toMatchObject({ total: left.length, next: left[0].position });
  });
});

describe('undo', () => {
  test("in a Hunt leaves the list's newer label and note", async () => {
    const { engine } = await project();
    const { item, answer, undo } = await queueOf(engine, 'Hunt');
    const first = await item(0);
    await answer(first, { label: 1 });
    await edit(engine, first.view, { step: first.step, label: -1, note: 'misread' });
    expect(await undo()).toMatchObject({ changed: 0, kept: 1 });
    expect((await item(0)).view.marks).toMatchObject([{ label: -1, note: 'misread' }]);
  });

  test("takes back this window's action, and another's only once that has closed", async () => {
    const { engine, open } = await project();
    const other = await open();
    await engine.label(await engine.stop(0), 0, 1);
    await other.label(await other.stop(1), 0, -1);
    const undo = () => engine.view('labels.revert', { direction: 'undo' });
    await undo();
    expect(await undo()).toBeUndefined();
    expect((await engine.list()).map(({ labelled }) => labelled)).toEqual([0, 1, 0]);
    other.session.close();
    expect(await undo()).toMatchObject({ changed: 1 });
  });
});

describe('an Estimate', () => {
  test('keeps a step that was passed over out of every table and filter', async () => {
    const { engine } = await project();
    const { item, answer } = await queueOf(engine, 'Estimate');
    await answer(await item(1), { label: 1 });
    const report = await engine.view('noise.report');
    expect(report).toMatchObject({ labelled: 1, skipped: 1 });
    expect(report.levels).toHaveLength(1);
    for (const { skipped } of report.strata)
      expect([skipped.count, await engine.list(skipped.filter)]).toEqual([0, []]);
  });

  test('stores a label as blind only where the scores had not been shown, and counts both', async () => {
    const { engine } = await project([rawRow('one', [1]), rawRow('two', [1])]);
    const { item, answer } = await queueOf(engine, 'Estimate');
    const [seen, unseen] = [await item(0), await item(1)];
    await engine.view('rollout.view', { id: seen.view.id, blind: false });
    expect(await answer(seen, { label: 1 })).toMatchObject([{ blind: false }]);
    expect(await answer(unseen, { label: 1 })).toMatchObject([{ blind: true }]);
    const { labelled, notes } = await engine.view('noise.report');
    expect([labelled, notes.join()]).toEqual([2, expect.stringContaining('1 label was given after')]);
  });

  test("shows its own note, and neither shows nor clears the list's mark", async () => {
    const { engine } = await project([rawRow('one', [1])]);
    const mark = { step: 0, label: -1, note: 'sighted', tag: 'logic' };
    await edit(engine, await engine.stop(0), mark);
    const { item, answer } = await queueOf(engine, 'Estimate');
    for (const fields of [{ note: 'blind' }, { label: null }])
      expect(await answer(await item(0), fields)).toMatchObject([
        { label: null, note: 'blind', tag: undefined },
      ]);
    expect((await engine.stop(0)).marks).toMatchObject([mark]);
  });

  test('refuses a label on a step that it did not draw', async () => {
    const { engine } = await project([rawRow('one', [null, 1])]);
    const { item, answer } = await queueOf(engine, 'Estimate');
    await expect(answer(await item(0), { step: 0, label: 1 })).rejects.toThrow('does not hold that step');
  });
});

describe('a Hunt', () => {
  test('no longer counts a skip that the list took back', async () => {
    const { engine } = await project([rawRow('one', [1])]);
    const { item, answer, progress } = await queueOf(engine, 'Hunt');
    await answer(await item(0), { step: null, skip: 'unclear' });
    expect((await progress()).skipped).toBe(1);
    await edit(engine, await engine.stop(0), { step: null, skip: null });
    expect(await progress()).toMatchObject({ skipped: 0, next: 0 });
  });

  test('takes no answer and no undo in blind mode, and its labels do not name it there', async () => {
    const { engine } = await project([rawRow('one', [1])]);
    const { item, answer, undo } = await queueOf(engine, 'Hunt');
    const first = await item(0);
    await answer(first, { label: 1 });
    await engine.view('dataset.configure', { blind: true });
    await expect(answer(first, { label: 0 })).rejects.toThrow('hidden in blind mode');
    await expect(undo()).rejects.toThrow('hidden in blind mode');
    await engine.list();
    expect((await engine.stop(0)).marks).toMatchObject([{ label: 1, queue: undefined }]);
  });
});

describe('labels that lost their rollout', () => {
  test('are listed with their text where they were imported, and without where they match nothing', async () => {
    const { engine, root, rewrite } = await project();
    const files = [historyOf(root, [{ rollout: (await engine.stop(0)).id }, { rollout: 'a'.repeat(32) }])];
    expect(await engine.host('labels.importEvents', { files })).toEqual({ read: 2, added: 2, unmatched: 1 });
    rewrite([edited(rows[0])]);
    await engine.list();
    expect((await engine.view('dataset.problems')).detached.first).toMatchObject([
      { question: rows[0].question, marks: [{ annotator: 'annotator-b', text: 'Step 1 of bars.' }] },
      { id: 'a'.repeat(32), file: undefined },
    ]);
  });

  test('are counted by an import on the command line', async () => {
    const { engine, root, cli } = await project();
    const file = historyOf(root, [{ rollout: (await engine.stop(0)).id }, { rollout: 'a'.repeat(32) }]);
    const { stdout } = await cli('labels', 'import', file, '--data', 'data');
    expect(stdout).toContain('2 new, 0 already here. 1 of their rollouts is in no data set');
  });

  test('are no problem of another data set when their file is renamed', async () => {
    const { engine, root, open } = await project();
    await engine.label(await engine.stop(0), 0, 1);
    writeFileSync(join(root, 'other.jsonl'), toJsonLines([rawRow('other', [1])]));
    renameSync(join(root, 'data/a.jsonl'), join(root, 'renamed.jsonl'));
    const other = await open('other.jsonl');
    expect(await other.view('dataset.problems')).toMatchObject({
      detached: { count: 0 },
      ofLostFiles: { count: 1 },
    });
    await (await open('renamed.jsonl')).view('dataset.problems');
    expect((await other.view('dataset.problems')).ofLostFiles.count).toBe(0);
  });

  test('are counted in corrections and exports, and the command line attaches them after a preview', async () => {
    const { engine, rewrite, cli } = await project();
    for (const row of [1, 2]) for (const step of [0, 1]) await engine.label(await engine.stop(row), step, -1);
    rewrite([rows[0], moved(rows[1]), moved(edited(rows[2]))]);
    const lost = 'Not used: 4 labels of 2 rollouts';
    expect((await cli('corrections', 'data')).stdout).toContain(lost);
    const selected = await cli('select', 'data', '--corrections', '--out', 'subset.jsonl');
    expect(selected.stdout + selected.stderr).toContain(lost);
    expect(
      (await cli('labels', 'bench', 'data', '--out', 'b.jsonl', '--annotator', 'annotator-a')).stderr,
    ).toContain(lost);

    expect((await cli('labels', 'attach', 'data')).stdout).toContain('images/pies.png → pictures/pies.png');
    expect(await engine.list('label:negative')).toEqual([]);
    expect((await cli('labels', 'attach', 'data', '--apply')).stdout).toContain(
      'Attached 2 labels to 1 rollout',
    );
    expect(await engine.list('label:negative')).toMatchObject([{ line: 2, labelled: 2 }]);
    expect((await engine.view('corrections.preview')).detached).toEqual({ rollouts: 1, labels: 2 });
  });

  test('are attached with their queue, by file name among equal texts, and only as previewed', async () => {
    const twins = ['x', 'y'].map((name) => ({ ...rawRow('same', [1]), image: `images/${name}.png` }));
    const { engine, rewrite } = await project(twins);
    const { item, answer, progress } = await queueOf(engine, 'Estimate');
    const first = await item(0);
    await answer(first, { label: -1 });
    rewrite(twins.map((row, at) => ({ ...row, image: `${at}.png` })));
    expect(await engine.host('labels.planAttaching')).toEqual({ moves: [], left: 1 });

    rewrite(twins.map(moved));
    const { moves } = await engine.host('labels.planAttaching');
    expect(moves).toMatchObject([{ after: [moved({ image: first.view.images[0] }).image] }]);
    const stale = [{ ...moves[0], to: 'a'.repeat(32) }];
    await expect(engine.host('labels.attach', { moves: stale })).rejects.toThrow('after the preview');
    await engine.host('labels.attach', { moves });
    expect(await progress()).toMatchObject({ labelled: 1, negative: 1 });
    expect((await engine.view('dataset.summary')).labelledSteps).toBe(1);
    expect(await engine.host('labels.planAttaching')).toEqual({ moves: [], left: 0 });
  });
});

test("an imported label dated 2099 loses to the same person's correction of today", async () => {
  const { engine, root } = await project();
  const view = await engine.stop(0);
  await engine.label(view, 0, -1);
  const event = { rollout: view.id, annotator: 'annotator-a', time: '2099-01-01T00:00:00Z' };
  await engine.host('labels.importEvents', { files: [historyOf(root, [event])] });
  expect((await engine.stop(0)).marks).toMatchObject([{ label: -1 }]);
});

test('a skipped rollout is not labelled, in the filter or the side bar', async () => {
  const { engine } = await project([rawRow('one', [1])]);
  await engine.label(await engine.stop(0), 0, 1);
  await edit(engine, await engine.stop(0), { step: null, skip: 'unclear' });
  expect(await engine.list('is:labelled')).toEqual([]);
  expect((await engine.host('workspace.tree'))[0].children[0].description).toBe('0 of 1 labelled');
});

test('an edit that failed outlives its editor, less what a later edit replaced', async () => {
  const { engine, root, open } = await project();
  const view = await engine.stop(0);
  mkdirSync(join(root, '.prm-lens/labels.db'), { recursive: true });
  for (const step of [0, 1]) await expect(engine.label(view, step, 1)).rejects.toThrow('labels.db');
  await expect(engine.host('labels.retry', { editor: 'editor' })).rejects.toThrow('labels.db');
  rmSync(join(root, '.prm-lens/labels.db'), { recursive: true });
  await engine.label(view, 0, -1);
  await engine.host('editor.close', { editor: 'editor' });
  await engine.host('labels.retry', { editor: 'editor' });
  expect((await (await open()).stop(0)).marks).toMatchObject([
    { step: 0, label: -1 },
    { step: 1, label: 1 },
  ]);
});

test('an emptied database is damage even without a backup, to an open window too', async () => {
  const { engine, root, cli } = await project();
  await engine.label(await engine.stop(0), 0, 1);
  rmSync(join(root, '.prm-lens/backups'), { recursive: true, force: true });
  truncateSync(join(root, '.prm-lens/labels.db'));
  expect((await engine.view('dataset.summary')).projectError).toContain('is damaged');
  expect(await cli('labels', 'export')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('is damaged'),
  });
});
