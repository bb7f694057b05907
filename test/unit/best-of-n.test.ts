import fc from 'fast-check';
import { expect, test } from 'vitest';
import {
  aggregates,
  aggregateScores,
  majorityChoice,
  methods,
  questionAccuracy,
  sizesUpTo,
} from '../../extension/domain/best-of-n';

test('step scores aggregate five ways, passing over steps without one', () => {
  expect(aggregateScores([0.5, NaN, 1, 0.75])).toEqual({
    mean: 0.75,
    min: 0.5,
    max: 1,
    last: 0.75,
    product: 0.375,
  });
  expect(aggregateScores([NaN])).toBeUndefined();
});

test('a tied vote goes to the earliest answer, and unread answers do not vote', () => {
  const candidates = [undefined, undefined, undefined, 'a', 'b', 'b', 'a'].map((vote) => ({ vote }));
  expect(majorityChoice(candidates)).toBe(candidates[3]);
  expect(majorityChoice(candidates.slice(0, 3))).toBeUndefined();
});

test('N doubles up to the largest count', () => {
  expect([1, 4, 6].map(sizesUpTo)).toEqual([[1], [1, 2, 4], [1, 2, 4, 6]]);
});

function isRightUnder(method, subset) {
  if (method === 'oracle') return subset.some(({ right }) => right);
  if (method === 'majority') return !!majorityChoice(subset)?.right;
  return subset.reduce((best, next) => (next.scores[method] > best.scores[method] ? next : best)).right;
}

test('accuracy equals a count over every subset, and over the first N', () => {
  const candidate = fc
    .tuple(
      fc.constantFrom('a', 'b', 'c', undefined),
      fc.array(fc.constantFrom(0, 0.5, 1), { minLength: 1, maxLength: 3 }),
    )
    .map(([vote, steps]) => ({ vote, right: vote === 'a', scores: aggregateScores(steps) }));
  fc.assert(
    fc.property(fc.array(candidate, { minLength: 1, maxLength: 8 }), (candidates) => {
      const sizes = sizesUpTo(8);
      const [average, first] = ['average', 'first'].map((draw) => questionAccuracy(candidates, sizes, draw));
      const all = Array.from({ length: 2 ** candidates.length }, (_, bits) =>
        candidates.filter((_, at) => (bits >> at) & 1),
      );
      sizes.forEach((size, row) => {
        const subsets = all.filter(({ length }) => length === Math.min(size, candidates.length));
        methods.forEach((method, column) => {
          expect(average[row][column]).toBeCloseTo(
            subsets.filter((subset) => isRightUnder(method, subset)).length / subsets.length,
            10,
          );
          expect(first[row][column]).toBeCloseTo(Number(isRightUnder(method, candidates.slice(0, size))), 10);
        });
      });
    }),
    { seed: 1, numRuns: 60 },
  );
});

test('a vote among many candidates is near its exact chance', () => {
  const candidates = Array.from({ length: 40 }, (_, at) => ({
    vote: at % 5 < 3 ? 'a' : 'b',
    right: at % 5 < 3,
    scores: aggregateScores([0]),
  }));
  // Three of 24 right and 16 wrong: (C(24, 3) + 16 C(24, 2)) / C(40, 3).
  const [accuracy] = questionAccuracy(candidates, [3], 'average');
  expect(Math.abs(accuracy[aggregates.length] - (2024 + 16 * 276) / 9880)).toBeLessThan(0.1);
});
