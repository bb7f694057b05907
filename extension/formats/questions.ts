import { UserError } from '../domain/errors';
import type { Rollout } from '../domain/rollout';
import { capSteps, splitSteps } from '../domain/step-splitting';
import { imagesOf, isAbsent, stepTextsOf, textOf } from './fields';
import type { JsonRecord } from './format';
import { readRecord } from './line';

/** What Monte Carlo labels are made for. Without steps, the policy writes the solutions too. */
export type Question = Omit<Rollout, 'steps' | 'answer'> & { answer: string; steps?: string[] };

const rolloutFields = ['steps_with_score', 'solutions_splits', 'completions', 'conversations'];

/** Options that a row keeps apart must reach the policy too. */
function withOptions(question: string, record: JsonRecord): string {
  const listed = record.choices ?? record.options;
  const options = Array.isArray(listed) ? listed.map((option) => textOf(option) ?? '') : [];
  const lettered = options.map((text, at) =>
    /^\(?[A-Z][).:] /.test(text) ? text : `${String.fromCharCode(65 + at)}. ${text}`,
  );
  const listedAlready = options.every((text) => question.includes(text)) && /\bB[).:]/.test(question);
  return options.length === 0 || listedAlready ? question : [question, ...lettered].join('\n');
}

function plainQuestion(record: JsonRecord, maxSteps: number): Omit<Question, 'answer'> & { answer?: string } {
  const asked = textOf(record.question ?? record.problem);
  const original = textOf(record.question_orig);
  const solution = [record.response, record.solution].find((value) => !isAbsent(value));
  const response = textOf(solution);
  const listed = isAbsent(record.steps) ? (response === undefined ? solution : undefined) : record.steps;
  const own = listed === undefined ? [] : stepTextsOf(listed, 'steps');
  const steps = own.length > 0 ? own : capSteps(splitSteps(response ?? ''), maxSteps);
  return {
    question: original || withOptions(asked ?? '', record),
    prompt: original && original !== asked ? asked : undefined,
    ...imagesOf(record),
    answer: textOf(record.answer ?? record.correct_answer),
    ...(steps.length > 0 && { steps, response, policyModel: textOf(record.policy_model) }),
  };
}

/** Takes `{question, answer, image?}` with or without a solution, and rows of the formats that have steps. */
export function readQuestions(record: JsonRecord, maxSteps: number): Question[] {
  const structured =
    rolloutFields.some((field) => !isAbsent(record[field])) ||
    (record.response instanceof Object && !Array.isArray(record.response));
  const questions = structured
    ? readRecord(record).rollouts.map((rollout) => ({
        ...rollout,
        steps: rollout.steps.map(({ text }) => text),
      }))
    : [plainQuestion(record, maxSteps)];
  return questions.map(({ answer, ...rest }) => {
    if (rest.question.trim() === '' && rest.images.length === 0) throw new UserError('it has no "question"');
    if (
      rest.images.length === 0 &&
      [record.image, record.images].flat().some((image) => image instanceof Object)
    )
      throw new UserError('its image is not given as a path');
    if (!answer?.trim()) throw new UserError('it has no "answer" that is text or a number');
    return { ...rest, answer };
  });
}
