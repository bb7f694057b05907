import fc from 'fast-check';
import { expect, test } from 'vitest';
import { listWordings, wordingOf, WordingSearch } from '../../../extension/corpus/wordings';

test('a wording drops case, every kind of white space and image markers', () => {
  expect(wordingOf('<image 1>\r\n Ｈｏｗ\tMANY\u2028图?\u3000').toString()).toBe('howmany图?');
});

test('the search finds what String.includes finds, in both directions', () => {
  const slices = fc.array(fc.tuple(fc.nat(60), fc.nat(60)), { minLength: 2, maxLength: 30 });
  const source = fc.string({ unit: fc.constantFrom('a', 'b', 'é', '图'), minLength: 60, maxLength: 120 });
  fc.assert(
    fc.property(source, slices, (whole, cuts) => {
      const [query, ...texts] = cuts.map(([from, length]) => whole.slice(from, from + length));
      const lists = [texts.slice(0, 3), texts.slice(3)].map((some) => listWordings(some.map(wordingOf)));
      const found = new Set(new WordingSearch(lists).overlapping(wordingOf(query)));
      const overlaps = (at: number) => texts[at].includes(query) || query.includes(texts[at]);
      expect(found).toEqual(new Set([...texts.keys()].filter(overlaps)));
    }),
    { seed: 1, numRuns: 2000 },
  );
});
