import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { answerKey, checkAnswer, sameAnswer } from '../../extension/domain/answer-checking';
import { finalAnswer } from '../../extension/domain/final-answer';
import { capSteps, splitSteps } from '../../extension/domain/step-splitting';
import { dataPath, noData } from '../support/data';
import { parseJsonLines } from '../support/temp';

const tex = String.raw;

describe('the final answer', () => {
  test.each([
    ['So it is 7.\n\nFinal answer: 7.', '7'],
    ['**Final Answer:** **B**', 'B'],
    ['### Final Answer\n\n\\[ \\boxed{A} \\]', 'A'],
    ['### Final Answer:\nThe sales are **1464 units**.', 'The sales are 1464 units'],
    [tex`First \boxed{1}, but rather \boxed{\frac{1}{\sqrt{2}}}.`, tex`\frac{1}{\sqrt{2}}`],
    [tex`\boxed{\{1, 2\}}`, tex`\{1, 2\}`],
    [tex`\boxed{3}, so the answer is about three`, '3'],
    ['\\boxed{3}\nThat was wrong.\nFinal answer: 4', '4'],
    ['Final answer: 1\n\nNo, wait.\n\nFinal answer: 2\r\n', '2'],
    ['The answer is 2.5. This follows from the chart.', '2.5'],
    ['Final answer: B. Paris', 'B. Paris'],
    ['Final answer: 7\nThis answer is plausible.', '7'],
    ['The final answer is 7.\nThe answer is plausible.', '7'],
    ['<answer> 12 </answer>', '12'],
    ['<correct_answer>\n$\\boxed{2}$\n</correct_answer>', '2'],
    ['3 + 4 = 7\n#### 7', '7'],
    ['所以答案是：C。', 'C'],
    ['The area is 288.\n\n288', '288'],
    ['There are 3 bars and 4 lines.', undefined],
    ['#### 2. Count the bars', undefined],
    ['Final answer:', undefined],
    [tex`It is \boxed{\frac{1}{2}`, undefined],
    ['', undefined],
  ])('of %j is %j', (solution, answer) => expect(finalAnswer(solution)).toBe(answer));
});

describe('two answers', () => {
  test.each([
    ['(b)', 'B'],
    ['B. 30°', 'B'],
    ['Option B', '(B)'],
    [tex`\text{(C)}`, 'C'],
    ['(D) Product 4', 'D'],
    ['7.0', '7'],
    ['1,200', '1200'],
    [tex`\$1{,}200`, '1200'],
    ['0.5', tex`\frac12`],
    ['14/3', tex`\dfrac{14}{3}`],
    ['4.67', '14/3'],
    [tex`-\frac{1}{2}`, '−0.5'],
    [tex`2\frac{1}{2}`, '2.5'],
    ['2½', '2.5'],
    ['50%', '0.5'],
    [tex`50\%`, '50'],
    ['90', tex`90^\circ`],
    ['288m²', tex`288 \mathrm{m}^2`],
    ['42 inches', '42'],
    ['3 million', '3,000,000'],
    [tex`1.5 \times 10^{3}`, '1500'],
    ['three', '3'],
    ['x = 5', '5'],
    ['5', 'x=5'],
    ['The sales for 1970 are 1464 units', '1464'],
    ['Yes, there is a cat', 'yes'],
    ['Tom now has 7 apples', '7'],
    ['evelyn', tex`\text{Evelyn}`],
    ['3√13', tex`3\sqrt{13}`],
    [tex`$(3,\pi/2)$`, tex`\left( 3, \frac{\pi}{2} \right)`],
  ])('%j and %j agree', (given, reference) => expect(sameAnswer(given, reference)).toBe(true));

  test.each([
    ['A', 'B'],
    ['A or B', 'A'],
    ['(A) or (B)', 'A'],
    ['A cat', 'A'],
    ['a - b', 'A'],
    ['12', '1'],
    ['-3', '3'],
    ['2x', '2'],
    [tex`2\pi`, '2'],
    ['3 million', '3'],
    ['3 or 4', '3'],
    ['two thirds', '2'],
    ['5 cm', '5 m'],
    ['4.7', '14/3'],
    ['0.33', '0.334'],
    ['0.00', '1/1000'],
    ['1,2', '12'],
    ['1000000001', '1000000000'],
    ['It is not 5', '5'],
    ['z = 2x', 'y = 2x'],
    ['x <= 5', '5'],
    ['x != 5', '5'],
    ['x = 1, y = 2', '2'],
    ['No, it is not yes', 'yes'],
    [tex`\frac{a+b}{2}`, 'a+b/2'],
    ['1/0', '2/0'],
  ])('%j and %j differ', (given, reference) => expect(sameAnswer(given, reference)).toBe(false));

  test("an option's text stands for its letter", () => {
    const question = 'How wide?\nA. 31.4\n(B) 62.8 cm';
    expect(sameAnswer('62.8', 'B', question)).toBe(true);
    expect(sameAnswer('A', '31.4', question)).toBe(true);
    expect(sameAnswer('31.4', 'B', question)).toBe(false);
  });

  test('vote together when only their spelling differs', () => {
    expect(new Set(['0.5', '1/2', tex`\frac{1}{2}`, 'x = .50'].map(answerKey)).size).toBe(1);
    expect(new Set(['B', '(b)', 'C', '2', '2x'].map(answerKey)).size).toBe(4);
  });
});

test.skipIf(noData)(
  "the checker agrees with mc-dvqa's own check of solutions that end on a sure step",
  () => {
    const rows = parseJsonLines(readFileSync(dataPath('mc-dvqa', 'dvqa_0_682.jsonl'), 'utf8'));
    const sure = rows.filter((row) => {
      const last = row.steps_with_score.at(-1);
      return last?.num_mc_total === 16 && last.score % 1 === 0;
    });
    const agreeing = sure.filter(
      (row) =>
        (checkAnswer(row.response, row.answer).verdict === 'right') ===
        (row.steps_with_score.at(-1).score === 1),
    );
    expect(sure.length).toBeGreaterThan(100);
    expect(agreeing.length / sure.length).toBeGreaterThan(0.98);
  },
);

test('steps are cut at blank lines, and joined in equal runs above the cap', () => {
  expect(splitSteps('\n\na\nb\n\n\n c\r\n \r\nd\n')).toEqual(['a\nb', ' c', 'd']);
  const pieces = [...'abcdefghijklm'];
  expect(capSteps(pieces, 13)).toEqual(pieces);
  expect(capSteps(pieces, 12)).toHaveLength(7);
  expect(capSteps(pieces, 12).join('\n\n')).toBe(pieces.join('\n\n'));
});
