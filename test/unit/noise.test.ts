import { describe, expect, test } from 'vitest';
import { jeffreysInterval } from '../../extension/domain/beta';
import { seededRandom } from '../../extension/domain/random';
import { eachMeasure, estimateShare, labelShare } from '../../extension/domain/review/noise';
import { allocate, drawSample } from '../../extension/domain/review/sample-design';
import { strata, stratumOf, sum, unmeasured } from '../../extension/domain/review/strata';
import { subsetShare } from '../../extension/domain/review/subset-share';
import { pseudoPositive } from '../../extension/domain/review/suspicion';
import references from '../fixtures/statistics/references.json';

const measures = eachMeasure(2 / 16, (measure) => measure);

test('η(k) and the Jeffreys interval match SciPy', () => {
  for (const [k, n, a, b, tau, expected] of references.eta)
    expect(pseudoPositive(k / n, n, { a, b, tau }) / expected).toBeCloseTo(1, 9);
  for (const [k, n, low, high] of references.jeffreys)
    expect(jeffreysInterval(k, n)).toEqual({ low: expect.closeTo(low, 10), high: expect.closeTo(high, 10) });
});

test('a stratum is chosen by the score, whatever N is', () => {
  const names = [0, 1 / 32, 1 / 16, 1 / 8, 1 / 3, 15 / 16, 1].map((score) => strata[stratumOf(score)].name);
  expect(names).toEqual(['0/16', '1/16', '1/16', '2/16', '5–8/16', '9–15/16', '16/16']);
  expect(stratumOf(NaN)).toBe(unmeasured);
});

describe('the sample', () => {
  test('takes from every stratum, and gives what a small one lacks to the others', () => {
    const drawn = allocate([500, 3, 0, 500, 500, 500, 9000], 100);
    expect([sum(drawn), drawn[1], drawn[2]]).toEqual([100, 3, 0]);
    expect(allocate([5, 5, 5, 5, 5, 5, 5], 7)).toEqual([1, 1, 1, 1, 1, 1, 1]);
    expect(allocate([1, 2, 0, 0, 0, 0, 3], 50)).toEqual([1, 2, 0, 0, 0, 0, 3]);
  });

  test('draws each step with its stated probability, in an order that tells nothing', () => {
    const stratumOfStep = Uint8Array.from([1, 6, 6, unmeasured, 1, 6, 1, 6, 1, 6]);
    const [population, drawn] = [
      [0, 4, 0, 0, 0, 0, 5],
      [0, 3, 0, 0, 0, 0, 1],
    ];
    const random = seededRandom(1);
    const samples = Array.from({ length: 4000 }, () => drawSample(stratumOfStep, population, drawn, random));
    const rate = (holds) => samples.filter(holds).length / samples.length;
    stratumOfStep.forEach((stratum, step) =>
      expect(
        Math.abs(rate((sample) => sample.includes(step)) - (drawn[stratum] / population[stratum] || 0)),
      ).toBeLessThan(0.025),
    );
    for (const position of [0, 1, 2, 3])
      expect(Math.abs(rate((sample) => stratumOfStep[sample[position]] === 6) - 0.25)).toBeLessThan(0.025);
  });
});

describe('a weighted share', () => {
  let questions = 0;
  const observed = (stratum, labels) =>
    labels.map((label) => ({ mc: { score: 0 }, stratum, label, question: String(questions++) }));
  const population = [0, 100, 0, 0, 0, 0, 900];

  test('weights by the labels given, and leaves skips out', () => {
    const sample = [...observed(1, [-1, -1, 1, 0, undefined]), ...observed(6, [-1, ...Array(9).fill(1)])];
    expect(estimateShare(sample, population, measures.negative).value).toBeCloseTo(0.1 * 0.5 + 0.9 * 0.1, 12);
  });

  test('is withheld while a stratum that holds steps has no label', () => {
    const sample = [...observed(1, [-1, 1]), ...observed(6, [undefined])];
    expect(estimateShare(sample, population, measures.negative)).toBeUndefined();
    expect(estimateShare(sample, population, measures.wrongLowMc).value).toBe(0.5);
  });

  test('keeps its width where no error was seen', () => {
    const sample = [...observed(1, Array(20).fill(1)), ...observed(6, Array(20).fill(1))];
    const { value, low, high } = estimateShare(sample, population, measures.negative);
    expect([value, low]).toEqual([0, 0]);
    expect(high).toBeGreaterThan(0.1);
  });

  test('of a subset allows for anything in a small stratum without labels, and is withheld for a large one', () => {
    const [inside, outside] = [observed(6, [-1, 1, 1, 1]), observed(1, [-1, 1])];
    const shareWith = (lowSteps) =>
      subsetShare(
        { inside, outside, subset: [0, lowSteps, 0, 0, 0, 0, 100 - lowSteps], whole: population },
        measures.negative,
      ).share;
    const { low, high } = shareWith(0);
    expect(shareWith(4)).toEqual({
      value: expect.closeTo(0.96 * 0.25 + 0.04 * 0.5, 12),
      low: expect.closeTo(0.96 * low, 12),
      high: expect.closeTo(0.96 * high + 0.04, 12),
    });
    expect(shareWith(20)).toBeUndefined();
  });

  test('gains nothing from a second copy of each step', () => {
    const sample = observed(1, [-1, -1, -1, 1, 1, 1, 1, 1]);
    expect(labelShare([...sample, ...sample], -1).high).toBeCloseTo(labelShare(sample, -1).high, 9);
  });
});

describe('in a simulation with known error rates and correlated steps', { timeout: 120_000 }, () => {
  const shareOfSteps = [0.1, 0.04, 0.03, 0.04, 0.06, 0.18, 0.55];
  const wrongRate = [0.8, 0.45, 0.35, 0.25, 0.15, 0.08, 0.04];
  const bounds = shareOfSteps.map((_, stratum) => sum(shareOfSteps.slice(0, stratum + 1)));

  /** A question's steps share one draw of fate, mostly, and its stratum, often. In the subset, errors are 0.6 times as likely. */
  function simulate(random, questionCount, size, served) {
    const draw = (at = random()) => bounds.slice(0, -1).filter((bound) => at >= bound).length;
    const steps = [];
    for (let question = 0; question < questionCount; question++) {
      const [fate, usual, inside] = [random(), draw(), random() < 0.4];
      for (let step = 0; step < 12; step++) {
        const stratum = random() < 0.5 ? usual : draw();
        const wrong = (random() < 0.8 ? fate : random()) < wrongRate[stratum] * (inside ? 0.6 : 1);
        steps.push({ mc: { score: 0 }, stratum, question: String(question), label: wrong ? -1 : 1, inside });
      }
    }
    const count = (members) =>
      strata.map((_, stratum) => members.filter((step) => step.stratum === stratum).length);
    const whole = count(steps);
    const drawn = drawSample(
      Uint8Array.from(steps, ({ stratum }) => stratum),
      whole,
      allocate(whole, size),
      random,
    );
    return {
      sample: drawn.slice(0, served).map((at) => steps[at]),
      whole,
      subset: count(steps.filter(({ inside }) => inside)),
    };
  }

  const overall = 0.4 * 0.6 + 0.6;
  const truthOver = (population, among, factor) =>
    sum(among.map((stratum) => population[stratum] * wrongRate[stratum] * factor)) /
    sum(among.map((stratum) => population[stratum]));

  test.each([
    ['a whole queue', 800, 200, 200],
    ['a queue left a third done', 800, 300, 100],
    ['a small data set, where many labels share a question', 100, 400, 400],
  ])('intervals cover the truth about 19 times in 20 for %s', (_, questionCount, size, served) => {
    const random = seededRandom(11);
    const hits = { lowest: [], lowMc: [], corpus: [], difference: [] };
    const record = (name, estimate, truth) =>
      estimate && hits[name].push(Number(estimate.low <= truth && truth <= estimate.high));
    for (let trial = 0; trial < 1000; trial++) {
      const { sample, whole, subset } = simulate(random, questionCount, size, served);
      const { negative, wrongLowMc } = measures;
      const [inside, outside] = [true, false].map((side) => sample.filter((step) => step.inside === side));
      record(
        'lowest',
        labelShare(
          sample.filter(({ stratum }) => stratum === 1),
          -1,
        ),
        wrongRate[1] * overall,
      );
      record('lowMc', estimateShare(sample, whole, wrongLowMc), truthOver(whole, wrongLowMc.among, overall));
      record('corpus', estimateShare(sample, whole, negative), truthOver(whole, negative.among, overall));
      record(
        'difference',
        subsetShare({ inside, outside, subset, whole }, negative).difference,
        truthOver(subset, negative.among, 0.6) - truthOver(whole, negative.among, overall),
      );
    }
    for (const [name, list] of Object.entries(hits)) {
      expect.soft(sum(list) / list.length, name).toBeGreaterThan(0.91);
      expect.soft(sum(list) / list.length, name).toBeLessThan(name === 'difference' ? 0.99 : 0.97);
    }
  });
});
