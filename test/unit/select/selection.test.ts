import fc from 'fast-check';
import { expect, test } from 'vitest';
import { selectionNameFault } from '../../../extension/domain/selection';
import { keepTopShare } from '../../../extension/domain/top-share';

test('the top share is what a stable sort gives, with ties in order or by their own keys', () => {
  const key = fc.oneof(fc.constantFrom(0, 0.05, 0.05, NaN), fc.double({ min: -1, max: 1 }));
  const rows = fc.array(fc.tuple(key, fc.nat(5)), { maxLength: 300, size: 'max' });
  fc.assert(
    fc.property(rows, fc.integer({ min: 1, max: 100 }), fc.boolean(), (pairs, percent, seeded) => {
      const ranked = pairs
        .map(([key, tie], row) => ({ key, tie, row }))
        .filter(({ key }) => !Number.isNaN(key))
        .sort((a, b) => b.key - a.key || (seeded ? b.tie - a.tie : 0));
      const top = ranked.slice(0, Math.max(1, Math.floor(ranked.length * (percent / 100))));
      const kept = new Uint8Array(pairs.length);
      const column = (at: number) => Float64Array.from(pairs, (pair) => pair[at]);
      const cut = keepTopShare(column(0), percent / 100, kept, seeded ? column(1) : undefined);

      expect([...kept]).toEqual(pairs.map((_, row) => Number(top.some((each) => each.row === row))));
      const tiedIn = (list: typeof top) => list.filter(({ key }) => key === top.at(-1)?.key).length;
      expect(cut).toMatchObject({
        ranked: ranked.length,
        kept: top.length,
        tied: tiedIn(ranked),
        tiedKept: tiedIn(top),
      });
    }),
    { seed: 4, numRuns: 300 },
  );
});

test.each([
  ['that halve', (at: number) => 2 ** -at],
  ['too close to scale', (at: number) => (1000 - at) * Number.MIN_VALUE],
  ['too far apart to scale', (at: number) => (500 - at) * 3e305],
])('keys %s are cut rightly', (_, keyAt) => {
  const keys = new Float64Array(1000).map((_, at) => keyAt(at));
  expect(keepTopShare(keys, 0.9, new Uint8Array(1000))).toMatchObject({
    key: keyAt(899),
    kept: 900,
    tied: 1,
  });
});

test("a selection's name cannot leave its folder", () => {
  for (const name of ['../up', 'a/b', 'a\\b', '.hidden', '', 'end.'])
    expect(selectionNameFault(name)).toBeDefined();
  for (const name of ['bis25-alpha0.05', 'top 10%', '子集']) expect(selectionNameFault(name)).toBeUndefined();
});
