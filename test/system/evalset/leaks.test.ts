import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { picture, plannedSet, succeed, trainingFiles } from '../../fixtures/eval-set';
import { rawRow } from '../../fixtures/raw-rows';
import { runCli } from '../../support/cli';
import { parseJsonLines, tempFolder, toJsonLines } from '../../support/temp';

const asked = (name: string, question: string, more: object = {}) => ({
  ...rawRow(name, [9]),
  ...{ question, question_orig: undefined, ...more },
});

/** The names of the rollouts that a selection of everything keeps. */
async function kept(root: string, ...args: string[]) {
  await succeed(root, 'select', ...args, '--ratio', '1', '--format', 'raw', '--out', 'kept.jsonl', '--force');
  return [...readFileSync(join(root, 'kept.jsonl'), 'utf8').matchAll(/Step 1 of ([\w -]+)/g)]
    .map(([, name]) => name)
    .sort();
}

test('a question inside a prompt is the same question, whichever side has the prompt', async () => {
  const image = 'images/chart.png';
  const root = tempFolder({
    'images/chart.png': picture(1),
    'images/other.png': picture(2),
    'test.jsonl': toJsonLines([
      asked('a', 'How many bars exceed 10?', { image }),
      asked('b', 'Hint: Answer with a letter.\nQuestion: Which bar is tallest?', { image }),
      asked('c', 'Look closely. What is the title?', { image, question_orig: 'Read the chart.' }),
      asked('d', 'What is the sum of 17 and 25?', { image: undefined }),
    ]),
    'train.jsonl': toJsonLines([
      asked('in a prompt', '<image>\nHow many bars exceed 10?\nAnswer step by step.', { image }),
      asked('without its hint', 'Question: Which bar is tallest?', { image }),
      asked('only as sent', 'Be brief. How many bars exceed 10?', { image, question_orig: 'Count them.' }),
      asked('in the test prompt', 'What is the title?', { image }),
      asked('text in a prompt', 'Solve: what is the sum of 17 and 25?', { image: undefined }),
      asked('other picture', 'How many bars exceed 10?\nAnswer step by step.', { image: 'images/other.png' }),
      asked('other question', 'How many bars exceed 100?', { image }),
      asked('no words', '<image>', { image: undefined }),
    ]),
  });
  expect(await kept(root, 'train.jsonl', '--exclude', 'test.jsonl')).toEqual([
    'no words',
    'other picture',
    'other question',
  ]);
});

test("a set's questions are found in a conversations file made of its source", async () => {
  const files = trainingFiles(3);
  for (const name of ['data/charts.jsonl', 'data/shapes.jsonl'])
    files[name] = toJsonLines(
      parseJsonLines(files[name]).map((row) => ({
        ...row,
        ...{ question_orig: row.question, question: `${row.question}\nAnswer step by step.` },
      })),
    );
  const root = tempFolder(files);
  const out = 'data-as-turns/turns.jsonl';
  await succeed(root, 'select', 'data', '--ratio', '1', '--format', 'conversations', '--out', out);
  const plan = ['evalset', 'plan', 'data', '--name', 'other', '--annotators', 'a', '--against', out];
  expect((await runCli(plan, { cwd: root })).stderr).toContain('6 questions are in the training corpus');
  await plannedSet({ size: 4 }, root);
  const args = ['convert', out, '--to', 'trl', '--out', 'trl.jsonl'];
  await succeed(root, ...args);
  expect(parseJsonLines(readFileSync(join(root, 'trl.jsonl'), 'utf8'))).toHaveLength(8);
});

test('one question and image path in two folders are two pictures', async () => {
  const row = (name: string) => toJsonLines([asked(name, 'Find x.', { image: 'images/1.png' })]);
  const files = {
    ...{ 'data/a/a.jsonl': row('first'), 'data/a/images/1.png': picture(1) },
    ...{ 'data/b/b.jsonl': row('second'), 'data/b/images/1.png': picture(2) },
    ...{ 'test/test.jsonl': row('tested'), 'test/images/1.png': picture(2) },
  };
  const root = tempFolder(files);
  expect(await kept(root, 'data/a', 'data/b', '--exclude', 'test/test.jsonl')).toEqual(['first']);
  const { path } = await succeed(root, ...'evalset plan data/a data/b --name b --annotators a'.split(' '));
  const frozen = parseJsonLines(readFileSync(path, 'utf8'));
  expect(frozen.map(({ image }) => readFileSync(join(path, '..', image[0])))).toEqual([
    picture(1),
    picture(2),
  ]);
});

test('a set without questions.json is still kept out, and one without its rollouts too is an error', async () => {
  const { root, folder, path } = await plannedSet();
  const expected = await kept(root, 'data');
  expect(expected).toHaveLength(16);
  for (const lost of [join(folder, 'questions.json'), path]) {
    rmSync(lost);
    expect(await kept(root, 'data')).toEqual(expected);
  }
  rmSync(join(folder, 'annotators'), { recursive: true });
  const { stderr } = await runCli(['select', 'data', '--out', 'again.jsonl'], { cwd: root });
  expect(stderr).toContain('cannot be kept out of training');
});
