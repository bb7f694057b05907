import { expect, test } from 'vitest';
import { binomialInterval } from '../../extension/domain/beta';
import { bisScore, bisTerms } from '../../extension/domain/bis';
import { disagreementOf } from '../../extension/domain/disagreement';
import { formatMc } from '../../extension/domain/mc';
import { parseFraction } from '../../extension/domain/wording';

test.each([
  [[0.875, 0.875, 0.9375, 0.875, 0, 0, 0, 0, 0, 0], 0.25828125],
  [[0.5625, 0.6875, 0.6875, 0.0625, 0, 0, 0, 0], 0.15],
  [[0.0625, 0.0625, 0.0625, 0.0625, 0, 0.0625, 0.0625, 0, 0], 0.0170138889],
  [[0, 0], 0.05],
  [[1, NaN, 1], 0.05],
])("BIS of %j is the paper's", (scores, expected) => {
  const { mixture, reliability } = bisTerms(scores)!;
  expect(bisScore(mixture, reliability, 0.05)).toBeCloseTo(expected, 9);
});

test('the interval leaves 2.5 % of the binomial in each tail', () => {
  const choose = (n: number, k: number): number => (k === 0 ? 1 : (choose(n - 1, k - 1) * n) / k);
  const mass = (from: number, to: number, p: number) =>
    Array.from({ length: to - from + 1 }, (_, at) => from + at).reduce(
      (sum, k) => sum + choose(16, k) * p ** k * (1 - p) ** (16 - k),
      0,
    );
  for (let k = 1; k < 16; k++) {
    const { low, high } = binomialInterval(k, 16);
    expect([mass(k, 16, low), mass(0, k, high)]).toEqual([
      expect.closeTo(0.025, 9),
      expect.closeTo(0.025, 9),
    ]);
  }
});

test('a model disagrees only with a measured score, and is positive at the threshold itself', () => {
  expect(disagreementOf(1 / 16, 0.49, 0.5)).toBe('mc-positive');
  expect(disagreementOf(0, 0.5, 0.5)).toBe('mc-zero');
  expect([disagreementOf(1, 0.5, 0.5), disagreementOf(NaN, 0.9, 0.5), disagreementOf(0.5, NaN, 0.5)]).toEqual(
    [undefined, undefined, undefined],
  );
});

test('counts that contradict the score are not shown as the score', () => {
  expect(formatMc({ score: 0.125, correct: 2, total: 16 })).toBe('2/16');
  expect(formatMc({ score: 0, correct: 1, total: 8 })).toBe('0');
});

test('a percentage is the same double as its fraction', () => {
  for (let percent = 1; percent < 100; percent++)
    expect(parseFraction(`${percent} %`)).toBe(Number(`0.${String(percent).padStart(2, '0')}`));
  expect(['', '1/0', '0x10', '1,5'].map(parseFraction)).toEqual([NaN, NaN, NaN, NaN]);
});
