import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import yazl from 'yazl';
import { annotatorAt, picture, plannedSet, trainingFiles, unzip } from '../../fixtures/eval-set';
import { parseJsonLines, tempFolder, toJsonLines } from '../../support/temp';

type PlannedSet = Awaited<ReturnType<typeof plannedSet>>;

async function packOf({ lead, path }: PlannedSet, annotator = 'annotator-a') {
  const packs: string[] = await lead.host('evalset.writePacks', { path, out: tempFolder() });
  return packs.find((pack) => pack.includes(annotator))!;
}

async function opened(pack: string, laptop = tempFolder()) {
  const path = await annotatorAt(laptop, join(laptop, 'nothing.jsonl')).host('evalset.openPack', { pack });
  return { ...annotatorAt(laptop, path), laptop };
}

async function returned(annotator: ReturnType<typeof annotatorAt>) {
  const out = join(tempFolder(), 'labels.jsonl');
  await annotator.host('evalset.writeReturn', { path: annotator.path, out });
  return out;
}

/** A set with gold answers, another annotator's work and the lead's, all by `secret`, which sets every hidden label. */
async function setWithSecrets(secret: 1 | -1) {
  const gold = {
    image: 'gold.png',
    question: 'What is known?',
    response: { steps: ['One.', 'Two.', 'Three.'], process_correctness: [secret, secret, 0] },
    policy_model: 'secret-policy',
    data_source: 'secret-source',
  };
  const root = tempFolder({
    ...trainingFiles(6, { analysis: 'secret analysis' }),
    'known/gold.jsonl': toJsonLines([gold]),
    'known/gold.png': picture(9999),
  });
  const set = await plannedSet({ gold: 1, dev: 0.25 }, root, { goldFrom: 'known/gold.jsonl' });
  const other = set.annotator('annotator-b');
  await other.labelAll(() => secret);
  for (const { id } of await other.views()) {
    await other.edit(id, { step: 0, note: 'secret doubt' });
    const edits = [{ step: 1, label: secret, note: 'secret decision' }];
    await set.lead.view('evalset.edit', { task: { kind: 'all' }, rollout: id, edits });
  }
  return set;
}

// 13/16 and 7/16 are the MC scores. `gold` and `dev` would mark the items that have those parts.
const hidden =
  /secret|annotator-b|0\.8125|0\.4375|num_mc|"(score|mc|gold|answers|dev|part|votes|decided|fileLabel)"/;

test('a pack holds no hidden value, and is the same whatever the hidden values are', async () => {
  const contents = [];
  for (const secret of [1, -1] as const) {
    const set = await setWithSecrets(secret);
    expect(JSON.stringify(set.plan())).toMatch(hidden);
    const pack = await packOf(set);
    const files = await unzip(pack);
    const text = Object.entries(files).flat().join('\n');
    expect(text).toContain('What is known?');
    expect(text + readFileSync(pack, 'latin1')).not.toMatch(hidden);
    expect(text).not.toContain('process_correctness');
    contents.push(text.replaceAll(set.plan().set.id, 'id'));
  }
  expect(contents[0]).toBe(contents[1]);
});

test("on a shared folder, no answer to an annotator's page holds a hidden value", async () => {
  const { annotator, plan } = await setWithSecrets(-1);
  const { view, task, views, edit } = annotator('annotator-a');
  const heard = await views();
  for (const { id } of [...heard]) heard.push(await edit(id, { step: 0, label: 1 }));
  for (const name of [
    'dataset.summary',
    'evalset.assignment',
    'evalset.revision',
    'evalset.items',
    'evalset.todo',
  ])
    heard.push(await view(name, { task }));
  heard.push(await view('evalset.revert', { task, direction: 'undo' }), await views());
  expect(JSON.stringify(heard)).not.toMatch(hidden);
  expect(JSON.stringify(heard)).not.toContain('"label":-1');
  expect(heard[0].annotator).toBe('annotator-a');

  const rollout = plan().rollouts[0].id;
  const asLead = { task: { kind: 'all' }, row: 0, rollout, edits: [{ step: 0, label: 1 }] };
  for (const name of ['report', 'items', 'todo', 'view', 'edit', 'acceptMajorities'])
    await expect(view(`evalset.${name}`, asLead)).rejects.toThrow("not the lead's copy");
});

test('a pack has only the images that its annotator needs', async () => {
  const set = await plannedSet({ overlap: 1 });
  const files = await unzip(await packOf(set));
  const named = new Set(parseJsonLines(files['rollouts.jsonl'].toString()).flatMap((row) => row.image));
  expect(Object.keys(files).filter((name) => name.startsWith('images/'))).toEqual([...named]);
  expect([named.size, readdirSync(join(set.folder, 'images')).length]).toEqual([2, 4]);
});

test('returns merge in any order, and opening a pack again keeps every label', async () => {
  const set = await plannedSet();
  const firstPack = await packOf(set);
  const annotator = await opened(firstPack);
  await annotator.labelAll(() => 1);
  const early = await returned(annotator);
  await annotator.labelAll((step) => (step === 0 ? -1 : undefined));
  const late = await returned(annotator);
  // As a mail program on Windows leaves it.
  writeFileSync(late, `\uFEFF${readFileSync(late, 'utf8').replaceAll('\n', '\r\n')}`);
  const take = (...files: string[]) => set.lead.host('evalset.import', { path: set.path, files });
  expect((await take(late)).added).toBeGreaterThan(24);
  expect([(await take(early)).added, (await take(late, early)).added]).toEqual([0, 0]);
  const labelsAt = async (editor) =>
    (await editor.views()).map(({ marks }) => marks.map(({ label }) => label));
  const expected = Array(8).fill([-1, 1, 1]);
  expect(await labelsAt(set.annotator('annotator-a'))).toEqual(expected);

  writeFileSync(join(set.folder, 'guideline.md'), 'Be strict.');
  const secondPack = await packOf(set);
  for (const pack of [secondPack, firstPack]) await opened(pack, annotator.laptop);
  expect((await annotator.view('evalset.assignment')).guideline).toEqual({ version: 2, text: 'Be strict.' });
  expect(await labelsAt(annotator)).toEqual(expected);
  expect(await labelsAt(await opened(secondPack))).toEqual(expected);
});

function zipOf(files: Record<string, Buffer | string | undefined>) {
  const zip = new yazl.ZipFile();
  for (const [name, bytes] of Object.entries(files)) {
    if (name.endsWith('/')) zip.addEmptyDirectory(name);
    else if (bytes !== undefined) zip.addBuffer(Buffer.from(bytes), name);
  }
  zip.end();
  return buffer(zip.outputStream);
}

test('packs and returns survive the mail: renamed, unzipped and zipped again', async () => {
  const set = await plannedSet();
  const pack = await packOf(set);
  const inFolder = Object.entries(await unzip(pack)).map(([name, bytes]) => [`my images/${name}`, bytes]);
  const litter = { 'my images/': '', 'my images/.DS_Store': 'x', '__MACOSX/my images/._pack.json': 'x' };
  const mail = tempFolder({
    'again.zip': await zipOf({ ...Object.fromEntries(inFolder), ...litter }),
    'wrapped.zip': await zipOf({ 'bench.prmpack': readFileSync(pack) }),
  });
  await expect(opened(join(mail, 'wrapped.zip'))).rejects.toThrow('Unzip it, and open that');
  const annotator = await opened(join(mail, 'again.zip'));
  await annotator.labelAll();
  const out = await returned(annotator);
  const labels = readFileSync(out);
  const back = tempFolder({
    'Archive.zip': await zipOf({ 'mine/labels (1).jsonl': labels, '__MACOSX/mine/._labels.jsonl': 'x' }),
    'labels.txt': labels,
  });
  const take = (file: string) => set.lead.host('evalset.import', { path: set.path, files: [file] });
  await expect(take(join(mail, 'again.zip'))).rejects.toThrow('is a pack');
  await expect(take(annotator.path)).rejects.toThrow('the file that "Return Labels…" writes');
  await expect(set.lead.host('labels.importEvents', { files: [out] })).rejects.toThrow(
    'Import Returned Labels',
  );
  expect(await take(join(back, 'Archive.zip'))).toMatchObject({ read: 24, added: 24 });
  expect(await take(join(back, 'labels.txt'))).toMatchObject({ read: 24, added: 0 });
});

test("another set's file is refused by name, and nothing is imported with it", async () => {
  const [set, namesake, other] = await Promise.all([
    plannedSet(),
    plannedSet({ seed: 1 }),
    plannedSet({ name: 'pilot' }),
  ]);
  const [own, ...foreign] = await Promise.all(
    [set, namesake, other].map(async (each) => {
      const annotator = each.annotator('annotator-a');
      await annotator.labelAll();
      return returned(annotator);
    }),
  );
  const changed = (from: string, to: string) =>
    join(tempFolder({ 'a.jsonl': readFileSync(own, 'utf8').replaceAll(from, to) }), 'a.jsonl');
  const sound = changed('annotator-a', 'annotator-b');
  for (const [file, cause] of [
    [foreign[0], 'another eval set that is also named bench'],
    [foreign[1], 'belongs to the eval set pilot, and this is bench'],
    [changed('annotator-a', 'annotator-z'), 'annotator-z, who is not an annotator here'],
    [changed('"step":2', '"step":3'), 'a step that annotator-a was not given'],
    [changed('eval-set/1/', 'eval-set/2/'), 'newer PRM Lens'],
    [await packOf(set), 'is a pack'],
  ])
    await expect(set.lead.host('evalset.import', { path: set.path, files: [sound, file] })).rejects.toThrow(
      cause,
    );
  expect((await set.report()).annotators[1].labelledSteps).toBe(0);

  const first = await opened(await packOf(set));
  const second = await opened(await packOf(namesake), first.laptop);
  expect(second.path).not.toBe(first.path);
});

test('a pack that escapes its folder, is oversized or is damaged is refused, and leaves nothing', async () => {
  const files = await unzip(await packOf(await plannedSet()));
  const image = Object.keys(files).find((name) => name.startsWith('images/'))!;
  const zipped = (changes: object) => zipOf({ ...files, ...changes });
  const edited = (name: string, from: string, to: string) =>
    zipped({ [name]: files[name].toString().replaceAll(from, to) });
  // yazl will not write such a name, so it is put in afterwards.
  const renamed = async (from: string, to: string) =>
    Buffer.from((await zipped({ [from]: 'x' })).toString('latin1').replaceAll(from, to), 'latin1');
  const claiming = async (size: number) => {
    const bytes = await zipped({});
    bytes.writeUInt32LE(size, bytes.lastIndexOf(image) - 22);
    return bytes;
  };
  for (const [bytes, cause] of [
    [await renamed('aa/escaped', '../escaped'), 'invalid relative path'],
    [await renamed('aescaped', '/escaped'), 'absolute path'],
    [await zipped({ 'plan.json': '{}' }), 'plan.json, which is no part of a pack'],
    [await edited('pack.json', '"annotator-a"', '"../../escaped"'), 'not a plain name'],
    [await edited('pack.json', '"bench"', '".."'), 'not a plain name'],
    [await edited('rollouts.jsonl', image, '../../photo.png'), 'lies outside the set'],
    [await edited('rollouts.jsonl', 'Step 1', 'Step\u00a01'), 'changed after it was written'],
    [await claiming(2e9), 'larger than the limit of 64.0 MB'],
    [await zipped({ 'rollouts.jsonl': '\n'.repeat(2e5) }), 'limit of 150,000 lines'],
    [await claiming(10), 'too many bytes'],
    [await zipped({ [image]: picture(4242) }), 'is damaged'],
    [await zipped({ [image]: undefined }), `lacks ${image}`],
    [await edited('pack.json', '{\n "version": 1', '{"version": 2'), 'newer PRM Lens'],
    [(await zipped({})).subarray(0, 900), 'cut short'],
  ] as const) {
    const laptop = tempFolder({ 'bad.prmpack': bytes });
    await expect(opened(join(laptop, 'bad.prmpack'), laptop)).rejects.toThrow(cause);
    const sets = join(laptop, '.prm-lens/eval-sets');
    expect(existsSync(sets) ? readdirSync(sets) : []).toEqual([]);
  }
});
