import { UserError } from '../domain/errors';
import type { Step } from '../domain/rollout';
import { isAbsent, isRecord, listOf, numberOf, ratingOf, stepListOf, stepTextsOf, textOf } from './fields';
import type { Format, JsonRecord } from './format';

/** What the labeller went on with. Where they stopped, it is the first completion: the policy's own step. */
function takenStep(step: unknown, index: number): Step[] {
  if (!isRecord(step)) throw new UserError(`step ${index + 1} of "label.steps" is not an object`);
  const completions = listOf(step.completions ?? [], 'completions');
  const chosen = isAbsent(step.chosen_completion)
    ? (step.human_completion ?? completions.at(0))
    : (completions[numberOf(step.chosen_completion) ?? -1] ?? null);
  if (chosen === undefined) return [];
  const { text, rating } = isRecord(chosen) ? chosen : { text: chosen, rating: null };
  if (typeof text !== 'string') throw new UserError(`the chosen completion of step ${index + 1} has no text`);
  return [{ text, fileLabel: ratingOf(rating, index) }];
}

export const prm800kFormat: Format = {
  name: 'PRM800K',
  recognises: (record) => isRecord(record.question) && isRecord(record.label) && 'steps' in record.label,
  read(record) {
    const { question, label } = record as Record<string, JsonRecord>;
    const rated = stepListOf(label.steps, 'label.steps').flatMap(takenStep);
    // Phase 2 stops rating at the first error, and the rest of the solution is shown unlabelled.
    const whole = stepTextsOf(question.pre_generated_steps ?? [], 'pre_generated_steps');
    const followsIt = rated.every(({ text }, step) => text.trim() === whole.at(step)?.trim());
    const unrated = followsIt ? whole.slice(rated.length).map((text) => ({ text })) : [];
    return [
      {
        question: textOf(question.problem) ?? '',
        images: [],
        answer: textOf(question.ground_truth_answer),
        steps: [...rated, ...unrated],
      },
    ];
  },
};
