import { expect, test } from 'vitest';
import { agreementCases } from '../../fixtures/agreement/cases';
import { succeed } from '../../fixtures/eval-set';
import { runCli } from '../../support/cli';
import { tempFolder, toJsonLines } from '../../support/temp';

const row = (at: number, labels: (number | null)[], policy = 'policy') => ({
  image: [`images/${at}.png`],
  question: 'Answer the question in the image.',
  response: { steps: labels.map((_, step) => `Step ${step}.`), process_correctness: labels },
  policy_model: policy,
  data_source: 'source',
});

test('files in any order, with rows and labels missing, give the reference figures', async () => {
  const { rollouts, alpha, pairs } = agreementCases[2];
  const files = rollouts[0].map((_, annotator) => {
    const rows = rollouts
      .map((votes, at) => row(at, votes[annotator]))
      .filter(({ response }) => response.process_correctness.some((label) => label !== null));
    return [
      `${annotator}.jsonl`,
      toJsonLines([...rows.slice(3 * annotator), ...rows.slice(0, 3 * annotator)]),
    ];
  });
  const result = await succeed(
    tempFolder(Object.fromEntries(files)),
    'agreement',
    ...files.map(([name]) => name),
  );
  expect(result.alpha).toBeCloseTo(alpha, 12);
  expect(result.pairs).toMatchObject(
    pairs.map(({ kappa }) => ({ kappa: kappa === null ? null : expect.closeTo(kappa, 12) })),
  );
  expect(result.pairs[0]).toMatchObject({ a: '0', b: '1' });
});

test('twins from two policy models are told apart, and what cannot be matched is named', async () => {
  const twins = [row(0, [1, 1], 'x'), row(0, [-1, 0], 'y')];
  const cwd = tempFolder({
    'a.jsonl': toJsonLines(twins),
    'b.jsonl': toJsonLines(twins.toReversed()),
    'torn.jsonl': toJsonLines([row(0, [1, 1], 'x'), row(0, [1, 0], 'x')]),
    'apart.jsonl': toJsonLines([row(1, [1, 1])]),
  });
  expect(await succeed(cwd, 'agreement', 'a.jsonl', 'b.jsonl')).toMatchObject({ alpha: 1, steps: 4 });
  for (const [other, cause] of [
    [['torn.jsonl'], /Line 1 of .* and Line 2 of .* differently/],
    [['apart.jsonl'], /No step has a label in two/],
    [['./a.jsonl'], /given twice/],
    [[], /at least two files/],
  ] as const) {
    const { code, stderr } = await runCli(['agreement', 'a.jsonl', ...other], { cwd });
    expect([code, stderr]).toEqual([1, expect.stringMatching(cause)]);
  }
});
