import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { defaultExport } from '../../extension/domain/export-options';
import { Session } from '../../extension/engine/session';
import { defaultSettings } from '../../extension/manifest';
import { openEngine } from '../fixtures/engine';
import { plannedSet, succeed, trainingFiles } from '../fixtures/eval-set';
import { rawRow } from '../fixtures/raw-rows';
import { runCli } from '../support/cli';
import { tempFolder, toJsonLines } from '../support/temp';

async function json(cwd: string, args: string[], env = {}) {
  const { code, stdout, stderr } = await runCli([...args, '--json'], { cwd, env });
  expect({ code, stderr }).toMatchObject({ code: 0 });
  return JSON.parse(stdout);
}

const convertIn = (editor: ReturnType<typeof openEngine>) =>
  editor.host('select.export', {
    ...{ whole: true, options: defaultExport, force: false },
    out: join(tempFolder(), 'out.jsonl'),
  });

describe('eval sets stay out', () => {
  async function projectInParent() {
    const files = Object.entries(trainingFiles(6)).map(([name, bytes]) => [`project/${name}`, bytes]);
    const parent = tempFolder(Object.fromEntries(files));
    const { root } = await plannedSet({}, join(parent, 'project'));
    const convert = (cwd: string, data: string) =>
      json(cwd, ['convert', data, '--to', 'prm', '--out', join(tempFolder(), 'out.jsonl')]);
    const { written, rollouts } = await convert(root, 'data');
    expect(written).toBeLessThan(rollouts);
    return { parent, root, written, convert };
  }

  test('from a folder outside their project, with or without a project of its own', async () => {
    const { parent, root, written, convert } = await projectInParent();
    expect(await convert(parent, 'project/data')).toMatchObject({ written, notes: [] });
    mkdirSync(join(parent, '.prm-lens'));
    const notes = [`The eval sets of another project, ${root}, were kept out too.`];
    expect(await convert(parent, 'project/data')).toMatchObject({ written, notes });
    expect(await convertIn(openEngine(parent, [join(root, 'data')]))).toMatchObject({ written, notes });
  });

  test('in an editor on a subfolder, with or without a project of its own', async () => {
    const { root, written } = await projectInParent();
    const data = join(root, 'data');
    expect(await convertIn(openEngine(data, [data]))).toMatchObject({ written, notes: [] });
    mkdirSync(join(data, '.prm-lens'));
    expect(await convertIn(openEngine(data, [data]))).toMatchObject({ written });
  });

  test("and so does the Select tab's eval file, when the whole data set is converted", async () => {
    const root = tempFolder(trainingFiles(6));
    await succeed(root, 'select', 'data', '--ratio', '0.1', '--format', 'raw', '--out', 'data/test.jsonl');
    const editor = openEngine(root, [join(root, 'data')]);
    await editor.host('select.exclude', { paths: [join(root, 'data/test.jsonl')] });
    expect((await convertIn(editor)).leftOut).toEqual([
      { cause: expect.stringContaining('test.jsonl'), count: expect.toSatisfy((count) => count > 0) },
    ]);
  });
});

const rows = toJsonLines([rawRow('bars', [2, 16]), rawRow('pies', [4, 16])]);

async function labelFirst(editor: ReturnType<typeof openEngine>, value = 1) {
  await editor.list();
  await editor.label(await editor.stop(0), 0, value);
}

test("a folder's own labels are not passed over for those above it or beside the data", async () => {
  const root = tempFolder({ 'inner/.keep': '', 'other/a.jsonl': rows });
  const [inner, data] = [join(root, 'inner'), join(root, 'other/a.jsonl')];
  await labelFirst(openEngine(inner, [data]));
  for (const folder of [root, join(root, 'other')]) mkdirSync(join(folder, '.prm-lens'));
  expect((await openEngine(inner, [data]).view('dataset.summary')).labelledSteps).toBe(1);
  const { stdout, stderr } = await runCli(['corrections', data, '--json'], { cwd: inner });
  expect(JSON.parse(stdout).steps.rescored).toBe(1);
  expect(stderr).toContain(`The data lies in the project ${join(root, 'other')}`);
});

describe('settings', () => {
  function project() {
    const root = tempFolder({ 'a.jsonl': rows });
    const open = (name?: string) => openEngine(root, [join(root, 'a.jsonl')], name);
    const lowMc = async () => (await json(root, ['list', 'a.jsonl', '--where', 'is:low-mc'])).matches;
    return { root, open, lowMc, path: join(root, '.prm-lens/settings.json') };
  }

  test("the command line has the editor's cut-off and correction rule, and the editor has the file's", async () => {
    const { root, open, lowMc, path } = project();
    const editor = open();
    expect(await lowMc()).toBe(1);
    await editor.host('workspace.configure', {
      ...defaultSettings,
      lowMcCutoff: 0.25,
      correctNeutral: 'negative',
    });
    expect(await lowMc()).toBe(2);
    const rule = async (...args: string[]) =>
      (await json(root, ['corrections', 'a.jsonl', ...args])).rule.neutral;
    expect([await rule(), await rule('--neutral', 'keep')]).toEqual(['negative', 'keep']);

    writeFileSync(path, JSON.stringify({ ...JSON.parse(readFileSync(path, 'utf8')), lowMcCutoff: 0.0625 }));
    expect(await lowMc()).toBe(0);
    await expect.poll(async () => (await editor.view('dataset.summary')).lowMcCutoff).toBe(0.0625);
    await editor.host('workspace.configure', defaultSettings);
    expect(await lowMc()).toBe(1);
  });

  test("a colleague's editor takes the project's values and leaves them as they are", async () => {
    const { open, lowMc, path } = project();
    mkdirSync(join(path, '..'));
    writeFileSync(path, JSON.stringify({ version: 1, lowMcCutoff: 0.25 }));
    const editor = open();
    expect([(await editor.view('dataset.summary')).lowMcCutoff, await lowMc()]).toEqual([0.25, 2]);
  });

  test("a window on a subfolder does not undo the project's workspace settings", async () => {
    const { root, open, lowMc } = project();
    await open().host('workspace.configure', { ...defaultSettings, lowMcCutoff: 0.25 });
    const inner = openEngine(join(root, 'inner'), [join(root, 'a.jsonl')]);
    expect([(await inner.view('dataset.summary')).lowMcCutoff, await lowMc()]).toEqual([0.25, 2]);
  });

  test("an annotator's name reaches their own commands and nobody else's, and starts no project", async () => {
    const { root, open, path } = project();
    const editor = open('Ann');
    await editor.list();
    expect(existsSync(join(root, '.prm-lens'))).toBe(false);
    await labelFirst(editor);
    await expect.poll(() => existsSync(path)).toBe(true);
    const labelled = async (env = {}) =>
      (await json(root, ['list', 'a.jsonl', '--where', 'label:positive'], env)).matches;
    expect([await labelled(), await labelled({ USER: 'somebody-else' })]).toEqual([1, 0]);
    expect((await open('').view('dataset.summary')).annotator).not.toBe('Ann');
  });

  test.each([
    [{ lowMcCutoff: 2 }, '"lowMcCutoff" cannot be 2'],
    [{ correctNeutral: 'drop' }, '"correctNeutral" cannot be "drop"'],
    [{ lowMcCutof: 0.25 }, '"lowMcCutof" is not one of'],
    [{ version: 2 }, 'from a newer PRM Lens'],
  ])('%j stops a command, and leaves the editor open', async (content, cause) => {
    const { root, open, path } = project();
    mkdirSync(join(path, '..'));
    writeFileSync(path, JSON.stringify(content));
    expect(await runCli(['list', 'a.jsonl'], { cwd: root })).toMatchObject({
      code: 1,
      stderr: expect.stringContaining(cause),
    });
    const notices: object[] = [];
    const start = { projectRoot: root, stateFolder: tempFolder(), settings: defaultSettings, proxy: {} };
    const session = new Session(start, (notice) => notices.push(notice));
    session.open('editor', [join(root, 'a.jsonl')]);
    session.close();
    expect(notices).toContainEqual({ kind: 'warning', text: expect.stringContaining(cause) });
    expect((await open().view('dataset.summary')).lowMcCutoff).toBe(0.125);
    expect(readFileSync(path, 'utf8')).toBe(JSON.stringify(content));
  });
});
