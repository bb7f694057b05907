import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { fromFloat16, toFloat16 } from '../../../extension/scorer/checkpoint/half-floats';
import { buildTrie, countTokens, planPasses } from '../../../extension/scorer/passes/token-trie';

describe('float16', () => {
  const finite = Uint16Array.from({ length: 0x7c00 }, (_, bits) => bits);

  test('reads the values that the standard defines', () => {
    const values = fromFloat16(Uint16Array.of(0x3c00, 0xc000, 0x7bff, 0x0001, 0x0400, 0xfc00, 0x7e00));
    expect([...values]).toEqual([1, -2, 65504, 2 ** -24, 2 ** -14, -Infinity, NaN]);
  });

  test('writes every value back as it was, and rounds each midpoint to even', () => {
    const values = fromFloat16(finite);
    expect(toFloat16(values)).toEqual(finite);
    const midpoints = values.map((value, at) => (value + (values[at + 1] ?? 65536)) / 2);
    expect(toFloat16(midpoints)).toEqual(finite.map((bits) => bits + (bits % 2)));
  });
});

describe('passes', () => {
  const gridOf = () => ({ rows: 2, columns: 3 });
  const prompts = fc.array(
    fc
      .array(fc.integer({ min: -1, max: 2 }), { minLength: 1, maxLength: 6 })
      .map((items) => ({ items, reads: items.map((_, at) => at) })),
    { minLength: 1, maxLength: 8 },
  );
  const tokensOf = (items: number[]) => items.flatMap((item) => (item < 0 ? Array(6).fill(item) : [item]));

  test('in a trie, a read sees exactly its own prompt so far, at its own positions', () => {
    fc.assert(
      fc.property(prompts, (all) => {
        const { items, last, positions, reads } = buildTrie(all, gridOf, false);
        const prefixes = all.flatMap((prompt) =>
          prompt.reads.map((at) => tokensOf(prompt.items.slice(0, at + 1))),
        );
        reads.forEach((read, index) => {
          const seen = (_: number, token: number) => token <= read && read <= last[token];
          expect(tokensOf(items).filter(seen)).toEqual(prefixes[index]);
          expect(positions[0].filter(seen)).toEqual(prefixes[index].map((_, at) => at));
        });
      }),
      { seed: 4 },
    );
  });

  test('a plan runs each prompt once, and packs no pass past the limit', () => {
    fc.assert(
      fc.property(prompts, (all) => {
        const passes = planPasses(all, gridOf, { overhead: 50, breakEven: 100, maxTokens: 20 });
        expect(passes.flat()).toHaveLength(all.length);
        expect(new Set(passes.flat())).toEqual(new Set(all));
        for (const pass of passes.filter(({ length }) => length > 1)) {
          expect(buildTrie(pass, gridOf, false).last.length).toBeLessThanOrEqual(20);
        }
      }),
      { seed: 5 },
    );
  });

  test("a question's rollouts share their prefix, even when they arrive apart", () => {
    const rollout = (image: number, step: number) => ({ items: [7, image, 8, step], reads: [3] });
    const all = [rollout(-1, 1), rollout(-2, 1), rollout(-1, 2), rollout(-2, 2)];
    const large = () => ({ rows: 7, columns: 256 });
    const passes = planPasses(all, large, { overhead: 32, breakEven: 8000, maxTokens: 8192 });
    expect(passes.map((pass) => buildTrie(pass, large, false).last.length)).toEqual(
      Array(2).fill(countTokens(all[0].items, large) + 1),
    );
  });
});
