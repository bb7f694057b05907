import fc from 'fast-check';
import { expect, test } from 'vitest';
import { openDataset } from '../../extension/app/dataset';
import { evaluateFilter } from '../../extension/app/filter/evaluate';
import { Workbench } from '../../extension/app/workbench';
import { unwatchedJob } from '../../extension/domain/job';
import { sortRowsByKey } from '../../extension/domain/ordering';
import { rawRow } from '../fixtures/raw-rows';
import { runCli } from '../support/cli';
import { tempFolder, toJsonLines } from '../support/temp';

const ascii = (text: string) =>
  text.replace(/[^\0-\x7f]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);

async function rowsMatching(files: Record<string, string>) {
  const folder = tempFolder(files);
  const dataset = await openDataset(new Workbench(folder), [folder], unwatchedJob);
  return async (filter: string) => [...(await evaluateFilter(dataset, filter, unwatchedJob)).rows];
}

const files = {
  'chartqa.jsonl': toJsonLines([
    rawRow('bars', [16, 1, 0]),
    rawRow('pies', [16, 16], { question: 'Is 面积 "Élan"?' }),
  ]),
  'geoqa+.jsonl': ascii(
    toJsonLines([
      rawRow('angles', [0, null, null]),
      rawRow('arcs', [2, 8, 12, 16], { question: 'Is 面积 "Élan"?' }),
    ]),
  ),
};

test('each kind of term picks the rows that it says', async () => {
  const match = await rowsMatching(files);
  const expected = {
    '': [0, 1, 2, 3],
    'mc<=2/16 is:positive': [0, 3],
    'mc ≤ 12.5% is:positive source:CHART*': [0],
    'mc:0.4..0.8': [3],
    'mc:0 step>1': [0],
    'is:unsampled': [2],
    'is:mixed': [0],
    'is:all-negative OR is:all-positive': [1, 2, 3],
    '-is:low-mc': [1, 2],
    'bis=0.05': [1, 2],
    'steps:>=3 NOT (source:geoqa+ steps=3)': [0, 3],
    'steps!=3': [1, 3],
    'is:unlabeled': [0, 1, 2, 3],
    ANGLES: [2],
    '“step 4 of”': [3],
    面积: [1, 3],
    '"\\"élan\\""': [1, 3],
    steps_with_score: [],
    '-bars is:low-mc': [3],
    'pies OR is:mixed': [0, 1],
  };
  for (const [filter, rows] of Object.entries(expected))
    expect([filter, await match(filter)]).toEqual([filter, rows]);
});

test('a filter that cannot be read says why', async () => {
  const match = await rowsMatching(files);
  const causes = {
    'mc<low': /"mc" takes a number/,
    'is:odd': /"is:" takes low-mc/,
    'x=5': /no field "x".*quotes/,
    'source:chart': /No source is named "chart"/,
    'mc<=': /needs a value/,
    '"open': /never closed/,
    '(is:mixed': /never closed/,
    'is:mixed OR': /needs a term/,
    'disagree:any': /no model scores/,
    ['('.repeat(500)]: /nest at most/,
  };
  for (const [filter, cause] of Object.entries(causes))
    await expect(match(filter), filter).rejects.toThrow(cause);
});

test('random filters agree with a plain reading of each rollout', async () => {
  const counts = fc.sample(
    fc.array(fc.option(fc.integer({ min: 0, max: 16 })), { minLength: 1, maxLength: 5 }),
    { seed: 1, numRuns: 80 },
  );
  const match = await rowsMatching({
    'a.jsonl': toJsonLines(counts.map((steps, row) => rawRow(`r${row}`, steps))),
  });
  type Steps = (number | null)[];
  type Case = [string, (steps: Steps, step: number) => boolean];
  const { filter } = fc.letrec<{ filter: Case }>((tie) => ({
    filter: fc.oneof(
      { maxDepth: 3 },
      fc.nat(16).map((k): Case => [`mc<${k}/16`, (steps, at) => steps[at] !== null && steps[at] < k]),
      fc.nat(5).map((n): Case => [`steps>${n}`, (steps) => steps.length > n]),
      fc.nat(5).map((n): Case => [`step:${n}`, (_, at) => at + 1 === n]),
      tie('filter').map(([text, holds]): Case => [
        `-(${text})`,
        (steps) => !steps.some((_, at) => holds(steps, at)),
      ]),
      fc
        .tuple(tie('filter'), tie('filter'))
        .map(([a, b]): Case => [`(${a[0]} ${b[0]})`, (...at) => a[1](...at) && b[1](...at)]),
      fc
        .tuple(tie('filter'), tie('filter'))
        .map(([a, b]): Case => [`(${a[0]} OR ${b[0]})`, (...at) => a[1](...at) || b[1](...at)]),
    ),
  }));
  await fc.assert(
    fc.asyncProperty(filter, async ([text, holds]) => {
      expect(await match(text)).toEqual(
        counts.flatMap((steps, row) => (steps.some((_, at) => holds(steps, at)) ? [row] : [])),
      );
    }),
    { seed: 2, numRuns: 300 },
  );
});

test('sorting is stable, highest first, with missing values last', () => {
  fc.assert(
    fc.property(fc.array(fc.oneof(fc.float(), fc.constantFrom(0, -0, 1, NaN))), (keys) => {
      const rows = keys.map((_, row) => row);
      const known = rows
        .filter((row) => !Number.isNaN(keys[row]))
        .sort((a, b) => Number(keys[b] > keys[a]) - Number(keys[b] < keys[a]));
      expect([...sortRowsByKey(Uint32Array.from(rows), (row) => keys[row])]).toEqual([
        ...known,
        ...rows.filter((row) => Number.isNaN(keys[row])),
      ]);
    }),
    { seed: 3 },
  );
});

test('the command line takes the same language, and has proper exit codes', async () => {
  const folder = tempFolder(files);
  const listed = await runCli(['list', folder, '--where', 'is:low-mc source:geo*', '--json']);
  expect(JSON.parse(listed.stdout)).toMatchObject({
    matches: 1,
    total: 4,
    rollouts: [{ source: 'geoqa+', line: 2 }],
  });
  expect(await runCli(['list', folder, '--where', 'is:odd'])).toMatchObject({
    code: 1,
    stdout: '',
    stderr: expect.stringMatching(/^prm-lens: "is:" takes[^\n]*\n$/),
  });
  expect((await runCli(['list', folder, '--nonsense'])).code).toBe(2);
  expect((await runCli(['--help'])).code).toBe(0);
});
