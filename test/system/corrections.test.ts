import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { rolloutView } from '../../extension/app/browse/rollout-view';
import { labelAction } from '../../extension/app/labels/editing';
import { correctedScores } from '../../extension/app/review/corrections';
import { runCli } from '../support/cli';
import { parseJsonLines } from '../support/temp';
import { job, projectWith, rawRow } from './review-project';

async function labelledProject() {
  const project = await projectWith({
    a: [rawRow('plain', [16, 16]), rawRow('labelled', [1, 0, 4, 16, 8, 2, 3])],
  });
  const { id } = rolloutView(project.dataset, 1);
  const given = {
    'annotator-a': [-1, 1, 1, 1, 0, -1, -1],
    'annotator-b': [null, null, null, null, null, 1, -1],
    'annotator-c': [null, null, null, null, null, null, 1],
  };
  for (const [annotator, labels] of Object.entries(given)) {
    const edits = labels.map((label, step) => ({ step, label }));
    const action = labelAction(project.dataset, id, edits, { view: 'test', blind: false });
    project.dataset.workbench.project.labels.record({ ...action, annotator });
  }
  return { ...project, id };
}

test.each([
  ['keep', 'majority', { 0: 0, 1: 1, 2: 1, 6: 0 }],
  ['positive', 'unanimous', { 0: 0, 1: 1, 2: 1, 4: 1 }],
  ['negative', 'annotator-a', { 0: 0, 1: 1, 2: 1, 4: 0, 5: 0, 6: 0 }],
  ['keep', 'annotator-b', { 5: 1, 6: 0 }],
])('neutral steps %s, annotators %s', async (neutral, annotators, expected) => {
  const { dataset } = await labelledProject();
  const { steps, scores } = await correctedScores(dataset, job, { neutral, annotators });
  expect(Object.fromEntries(Array.from(steps, (step, at) => [step - 2, scores[at]]))).toEqual(expected);
});

test('the patch has a line for each change, and never replaces a file unasked', async () => {
  const { folder, id } = await labelledProject();
  const run = (...args) => runCli(['corrections', 'data', ...args], { cwd: folder });
  const written = await run('--out', 'patch.jsonl', '--json');
  expect(JSON.parse(written.stdout)).toMatchObject({
    rollouts: 1,
    steps: { toNegative: 2, toPositive: 1, rescored: 1, unchanged: 1, neutral: 1, disputed: 1 },
  });
  const lines = parseJsonLines(readFileSync(join(folder, 'patch.jsonl'), 'utf8'));
  expect(lines.map(({ step }) => step)).toEqual([0, 1, 2, 6]);
  expect(lines[3]).toEqual({
    ...{ version: 1, rollout: id, file: 'a.jsonl', line: 2, step: 6, before: 3 / 16, after: 0, label: -1 },
    labels: { 'annotator-a': -1, 'annotator-b': -1, 'annotator-c': 1 },
    rule: { neutral: 'keep', annotators: 'majority' },
  });
  expect((await run('--out', 'patch.jsonl')).stderr).toContain('exists');
  expect((await run('--out', 'data/a.jsonl', '--force')).stderr).toContain('data sets are never written');
  expect((await run('--annotators', 'annotator-z')).stderr).toContain('no labels by "annotator-z"');
});

test("MC is judged against the project's majority, without neutral and disputed steps", async () => {
  const { folder } = await labelledProject();
  const { stdout } = await runCli(['eval', 'data', '--json'], { cwd: folder });
  expect(JSON.parse(stdout)).toMatchObject({
    name: 'MC label (k > 0)',
    confusion: { truePositive: 2, falsePositive: 2, falseNegative: 1, trueNegative: 0 },
    leftOut: { neutral: 1, disputed: 1, unscored: 0 },
  });
});
