import fc from 'fast-check';
import { expect, test } from 'vitest';
import { assignSplits, markDev, markGold } from '../../../extension/domain/evalset/assignment';
import { drawBalanced } from '../../../extension/domain/evalset/drawing';
import { checkOptions, defaultPlan, parseNames } from '../../../extension/domain/evalset/options';
import { seededRandom } from '../../../extension/domain/random';

const range = (from, count) => Array.from({ length: count }, (_, at) => from + at);

async function draw(strata, size, seed, usable = (question) => question >= 0) {
  const drawn: number[] = [];
  await drawBalanced(
    { strata, rowsOf: (question) => [question] },
    size,
    seededRandom(seed),
    async ([question]) => {
      if (!usable(question)) return undefined;
      drawn.push(question);
      return [strata.findIndex((stratum) => stratum.includes(question))];
    },
  );
  return drawn;
}

test('a draw is balanced, and what a small stratum lacks comes from the others', async () => {
  const strata = [range(0, 900), range(1000, 40), range(2000, 4)];
  const drawn = await draw(strata, 30, 1);
  expect(strata.map((stratum) => drawn.filter((each) => stratum.includes(each)).length)).toEqual([13, 13, 4]);
  expect(await draw(strata, 30, 1)).toEqual(drawn);
  expect(await draw(strata, 30, 2)).not.toEqual(drawn);
});

test('every question of a stratum is as likely as any other', async () => {
  const counts = new Array(10).fill(0);
  for (let seed = 0; seed < 2000; seed++)
    for (const each of await draw([range(0, 10)], 3, seed)) counts[each]++;
  for (const count of counts) expect(Math.abs(count - 600)).toBeLessThan(80);
});

test('a stratum without usable questions is given up early', async () => {
  let asked = 0;
  const drawn = await draw([range(0, 50_000), range(50_000, 20)], 10, 0, (each) => (asked++, each >= 50_000));
  expect(drawn).toHaveLength(10);
  expect(asked).toBeLessThan(300);
});

test('questions stay whole in dev, gold, shares and splits, and each gets its overlap', () => {
  const plans = fc.record({
    sizes: fc.array(fc.integer({ min: 1, max: 6 }), { minLength: 1, maxLength: 80 }),
    team: fc.integer({ min: 1, max: 5 }),
    overlap: fc.constantFrom(1, 1.2, 2, 2.5, 5),
    splitSize: fc.integer({ min: 1, max: 60 }),
    gold: fc.nat(10),
    dev: fc.constantFrom(0, 0.2, 0.5),
  });
  fc.assert(
    fc.property(plans, ({ sizes, team, splitSize, gold, dev, ...rest }) => {
      const overlap = Math.min(rest.overlap, team);
      const rollouts = sizes.flatMap((size, question) =>
        range(0, size).map(() => ({
          question,
          steps: 3,
          source: `s${question % 3}`,
          part: 'test' as const,
          gold: false,
        })),
      );
      markGold(rollouts, gold);
      markDev(rollouts, dev);
      const annotators = range(0, team).map(String);
      const splits = assignSplits(rollouts, { annotators, overlap, splitSize }, seededRandom(0));
      const inDev = rollouts.filter(({ part }) => part !== 'test').length;
      expect(Math.abs(inDev - dev * rollouts.length)).toBeLessThanOrEqual(3);
      const copies = sizes.flatMap((size, question) => {
        const siblings = rollouts.filter((each) => each.question === question);
        expect(new Set(siblings.map((each) => `${each.part} ${each.gold}`)).size).toBe(1);
        const held = splits
          .map(({ annotator, rows }) => ({
            annotator,
            count: rows.filter((row) => rollouts[row].question === question).length,
          }))
          .filter(({ count }) => count > 0);
        expect(held.every(({ count }) => count === size)).toBe(true);
        expect(new Set(held.map(({ annotator }) => annotator)).size).toBe(held.length);
        if (!siblings[0].gold) return [held.length];
        expect(held).toHaveLength(team);
        return [];
      });
      expect(copies.every((count) => count >= Math.floor(overlap) && count <= Math.ceil(overlap))).toBe(true);
      expect(copies.reduce((sum, count) => sum + count, 0)).toBe(Math.round(copies.length * overlap));
    }),
    { seed: 1, numRuns: 60 },
  );
});

test.each([
  [{ annotators: [] }, 'at least one annotator'],
  [{ annotators: parseNames('a, A') }, 'A is named twice'],
  [{ annotators: ['../a', 'b'] }, '"../a" cannot be'],
  [{ name: 'con' }, '"con" cannot be'],
  [{ overlap: 2.5 }, 'at least 3 annotators'],
])('a plan with %j is refused', (change, cause) => {
  const sound = { ...defaultPlan, annotators: parseNames(' 标注员一，annotator b;\n') };
  expect(() => checkOptions(sound)).not.toThrow();
  expect(() => checkOptions({ ...sound, ...change })).toThrow(cause);
});
