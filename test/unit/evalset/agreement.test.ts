import { expect, test } from 'vitest';
import { measureAgreement } from '../../../extension/domain/evalset/agreement';
import { agreementCases } from '../../fixtures/agreement/cases';

const rated = (rollouts, source = 'source') =>
  rollouts.map((votes, question) => ({ question: `${source} ${question}`, source, votes }));
const namesFor = (rollouts) => rollouts[0].map((_, at) => `annotator-${at}`);

test.each(agreementCases)('α and κ match the reference packages: $name', ({ rollouts, alpha, pairs }) => {
  const measured = measureAgreement(namesFor(rollouts), rated(rollouts));
  expect(measured.alpha).toBeCloseTo(alpha, 12);
  expect(measured.pairs).toMatchObject(
    pairs.map(({ kappa, confusion }) => ({
      kappa: kappa === null ? null : expect.closeTo(kappa, 12),
      confusion,
    })),
  );
});

test("each source's figures are those of its rollouts alone", () => {
  const [first, second] = [agreementCases[1], agreementCases[3]];
  const both = [...rated(second.rollouts, 'y'), ...rated(first.rollouts, 'x')];
  expect(measureAgreement(namesFor(first.rollouts), both).sources).toMatchObject([
    { source: 'x', alpha: expect.closeTo(first.alpha, 12) },
    { source: 'y', alpha: expect.closeTo(second.alpha, 12) },
  ]);
});

test('the interval holds α, and narrows with more questions but not with more rollouts of the same ones', () => {
  const { rollouts, alpha } = agreementCases[0];
  const intervalOf = (all) => measureAgreement(['a', 'b'], all).interval!;
  const width = ({ low, high }) => high - low;
  const once = intervalOf(rated(rollouts));
  expect(once.low).toBeLessThan(alpha);
  expect(once.high).toBeGreaterThan(alpha);
  const fourfold = (sources) => width(intervalOf([...sources].flatMap((name) => rated(rollouts, name))));
  expect(fourfold('abcd') / width(once)).toBeCloseTo(0.5, 0.7);
  expect(fourfold('aaaa') / width(once)).toBeCloseTo(1, 1);
});

test('agreement on one label throughout is undefined, not perfect', () => {
  const measured = measureAgreement(
    ['a', 'b'],
    rated([
      [
        [1, 1],
        [1, 1],
      ],
    ]),
  );
  expect(measured).toMatchObject({ alpha: null, interval: null, pairs: [{ kappa: null, observed: 1 }] });
});
