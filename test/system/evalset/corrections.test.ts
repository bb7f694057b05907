import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { defaultPlan } from '../../../extension/domain/evalset/options';
import { openEngine } from '../../fixtures/engine';
import { plannedSet, succeed, trainingFiles } from '../../fixtures/eval-set';
import { rawRow } from '../../fixtures/raw-rows';
import { parseJsonLines, tempFolder, toJsonLines } from '../../support/temp';

type PlannedSet = Awaited<ReturnType<typeof plannedSet>>;

async function exported(set: PlannedSet) {
  const out = tempFolder();
  await set.lead.host('evalset.export', { path: set.path, out, leaveOut: false });
  const read = (name: string) => readFileSync(join(out, name), 'utf8');
  const labels = parseJsonLines(read('test.jsonl')).map((row) => row.response.process_correctness);
  return { labels, card: read('README.md') };
}

const judge = (set: PlannedSet, split: string, accepted: boolean, note = '') =>
  set.lead.view('evalset.judge', { split, accepted, note });
const leadEdit = (set: PlannedSet, task: object, rollout: string, ...edits: object[]) =>
  set.lead.view('evalset.edit', { task, rollout, edits });

/** One positive and two negative votes on each first step. */
async function disputedSet() {
  const set = await plannedSet({ annotators: ['a', 'b', 'c'], overlap: 3, size: 2 });
  for (const name of ['a', 'b', 'c'])
    await set.annotator(name).labelAll((step) => (step > 0 || name === 'a' ? 1 : -1));
  return set;
}

test('a vote that was sent back makes no majority', async () => {
  const set = await disputedSet();
  await judge(set, 'c/1', false, 'Look again.');
  expect(await set.lead.view('evalset.acceptMajorities')).toMatchObject({ settled: 0 });
  expect((await set.report()).steps).toMatchObject({ 'sent back': 6, decided: 0 });
});

test('a majority follows its votes, and can be undone', async () => {
  const set = await disputedSet();
  await set.lead.view('evalset.acceptMajorities');
  expect((await exported(set)).labels[0]).toEqual([-1, 1, 1]);
  await set.annotator('c').labelAll();
  expect((await exported(set)).labels[0]).toEqual([1, 1, 1]);
  expect(await succeed(set.root, 'evalset', 'adjudicate', 'bench', '--undo-majority')).toMatchObject({
    reopened: 2,
    steps: [{ place: '1.1' }, { place: '2.1' }],
  });
});

test('a majority that 0.2.0 stored follows its votes too, unless the lead has overruled it', async () => {
  const set = await disputedSet();
  const { set: identity, rollouts } = set.plan();
  const stored = (row: number, label: number, time: number) => ({
    ...{ rollout: rollouts[row].id, step: 0, label, annotator: 'adjudication', time: new Date(time) },
    ...{ blind: false, note: 'By majority', queue: `eval-set/1/${identity.id}/bench` },
  });
  appendFileSync(
    join(set.folder, 'decisions.jsonl'),
    toJsonLines([stored(0, -1, 0), stored(1, -1, 0), stored(1, 0, 9)]),
  );
  await set.annotator('c').labelAll();
  expect((await exported(set)).labels.map(([first]) => first)).toEqual([1, 0]);
});

test('a label lifts a skip, and a note does not', async () => {
  const set = await plannedSet({ annotators: ['a'], overlap: 1, size: 2 });
  const { edit, labelAll, views } = set.annotator('a');
  await labelAll();
  const [{ id }] = await views();
  await edit(id, { step: null, skip: 'unreadable' });
  await edit(id, { step: 0, note: 'Too small.' });
  expect((await set.report()).annotators).toMatchObject([{ skipped: 1 }]);
  expect((await edit(id, { step: 0, label: 1 })).filter(({ skip }) => skip)).toEqual([]);
  expect(await set.report()).toMatchObject({ annotators: [{ skipped: 0 }], ready: 2 });
});

test("the lead's skip leaves a rollout out, the card says why, and any tab takes it back", async () => {
  const set = await plannedSet({ annotators: ['a'], overlap: 1, size: 2 });
  await set.annotator('a').labelAll();
  const [{ id }] = set.plan().rollouts;
  await leadEdit(set, { kind: 'audit', split: 'a/1' }, id, { step: null, skip: 'The question is broken' });
  const { labels, card } = await exported(set);
  expect(labels).toHaveLength(1);
  expect(card).toContain('| The question is broken | 1 |');
  expect(card).toContain('0 had an unlabelled or unsettled step');
  await leadEdit(set, { kind: 'all' }, id, { step: null, skip: null });
  expect((await exported(set)).labels).toHaveLength(2);
});

test('a corrected gold answer moves the accuracy as it moves the export', async () => {
  const set = await plannedSet({ annotators: ['a'], overlap: 1, size: 2, gold: 2 });
  await set.annotator('a').labelAll();
  const [{ id }] = set.plan().rollouts;
  await leadEdit(set, { kind: 'gold' }, id, { step: 0, label: -1 });
  expect((await set.report()).annotators[0].gold).toEqual({ right: 0, of: 1 });
  await leadEdit(set, { kind: 'all' }, id, { step: 0, label: 1 });
  expect((await set.report()).annotators[0].gold).toEqual({ right: 1, of: 1 });
  expect((await exported(set)).labels[0]).toEqual([1, 1, 1]);
});

test('audit notes survive a double click and a second sending back', async () => {
  const set = await plannedSet();
  await set.annotator('annotator-a').labelAll();
  const task = { kind: 'audit', split: 'annotator-a/1' };
  const [{ id }] = await set.lead.view('evalset.items', { task });
  await leadEdit(set, task, id, { step: 1, note: 'The bar reads 41.' });
  await Promise.all([1, 2].map(() => judge(set, task.split, false, 'Look closer.')));
  expect(set.plan().splits[0].verdicts).toHaveLength(1);
  await judge(set, task.split, false, 'Mind the units.');
  expect((await set.annotator('annotator-a').view('evalset.assignment')).splits[0].verdict).toMatchObject({
    note: 'Look closer.\nMind the units.',
    stepNotes: [{ rollout: id, step: 1, note: 'The bar reads 41.' }],
  });
});

test('a split is not accepted on a sample without votes', async () => {
  const set = await plannedSet();
  const [{ id: sampled }] = await set.lead.view('evalset.items', {
    task: { kind: 'audit', split: 'annotator-a/1' },
  });
  const { edit, views } = set.annotator('annotator-a');
  await edit((await views()).find(({ id }) => id !== sampled).id, { step: 0, label: 1 });
  await expect(judge(set, 'annotator-a/1', true)).rejects.toThrow('has not labelled its audit sample');
  await edit(sampled, { step: null, skip: 'unreadable' });
  await expect(judge(set, 'annotator-a/1', true)).rejects.toThrow('has not labelled its audit sample');
});

test('an annotator is told of a revised guideline until they have opened it', async () => {
  const set = await plannedSet();
  writeFileSync(join(set.folder, 'guideline.md'), 'Be strict.');
  await set.lead.view('evalset.publishGuideline');
  const reopened = () => set.annotator('annotator-a').view('evalset.assignment');
  expect(await reopened()).toMatchObject({ guideline: { version: 2 }, guidelineRead: 1 });
  await set.annotator('annotator-a').view('evalset.readGuideline', { version: 2 });
  expect(await reopened()).toMatchObject({ guidelineRead: 2 });
});

test("an audit gives the annotator's own number for each rollout", async () => {
  const set = await plannedSet();
  const task = { kind: 'audit', split: 'annotator-a/1' };
  const [{ id, row }] = await set.lead.view('evalset.items', { task });
  const theirs = (await set.annotator('annotator-a').views()).find((view) => view.id === id);
  const { title } = await set.lead.view('evalset.view', { task, row });
  expect(title).toContain(`${theirs.title.replace('Rollout ', '')} for annotator-a`);
  const { steps } = await succeed(set.root, 'evalset', 'audit', 'bench', task.split);
  expect(steps[0].annotatorsNumber).toBe(theirs.row + 1);
});

test("the plan's preview counts gold items from a file", async () => {
  const gold = [1, 2, 3].map((at) => ({
    problem: `Gold ${at}?`,
    steps: ['One.', 'Two.'],
    label: -1,
    id: `gold-${at}`,
    generator: 'm',
    final_answer_correct: true,
  }));
  const root = tempFolder({ ...trainingFiles(6), 'gold.jsonl': toJsonLines(gold) });
  const { planned } = await plannedSet({ gold: 2 }, root, { goldFrom: 'gold.jsonl' });
  const form = openEngine(root, [join(root, 'data')]);
  await form.host('evalset.chooseInput', { input: 'goldFrom', paths: [join(root, 'gold.jsonl')] });
  const options = { ...defaultPlan, size: 8, gold: 2, annotators: ['annotator-a', 'annotator-b'] };
  expect(await form.view('evalset.preview', options)).toMatchObject({ gold: 2, shares: planned.shares });
});

test('a question with very many rollouts is cut to the size of the set', async () => {
  const rows = Array.from({ length: 500 }, (_, at) =>
    rawRow(`try ${at}`, [9], { question: 'Why?', image: undefined }),
  );
  const { planned } = await plannedSet({ size: 30 }, tempFolder({ 'data/one.jsonl': toJsonLines(rows) }));
  expect(planned.rollouts).toBe(30);
});
