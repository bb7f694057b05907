import { imageFields, imagesOf, solutionSteps, textOf } from './fields';
import type { Format } from './format';

const harmlessLists = [...imageFields, 'choices', 'options'];

/** A question and a solution that is not yet cut into steps. */
export const solutionsFormat: Format = {
  name: 'Whole solutions',
  // Any other list or object may hold the row's own steps or scores, which must be mapped and not passed over.
  recognises: (record) =>
    typeof record.question === 'string' &&
    typeof (record.response ?? record.solution) === 'string' &&
    Object.entries(record).every(
      ([field, value]) => !(value instanceof Object) || harmlessLists.includes(field),
    ),
  read(record) {
    const response = (record.response ?? record.solution) as string;
    return [
      {
        question: textOf(record.question_orig) || (record.question as string),
        ...imagesOf(record),
        answer: textOf(record.answer),
        response,
        source: textOf(record.data_source) || undefined,
        policyModel: textOf(record.policy_model) || undefined,
        steps: solutionSteps(response).map((text) => ({ text })),
      },
    ];
  },
};
