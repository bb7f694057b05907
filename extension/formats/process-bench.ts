import { UserError } from '../domain/errors';
import type { StepLabel } from '../domain/rollout';
import { imagesOf, numberOf, stepTextsOf, textOf, truthOf } from './fields';
import type { Format } from './format';

/** `label` is the first wrong step, or −1 for none. Nobody judged the steps after it. */
export const processBenchFormat: Format = {
  name: 'ProcessBench',
  recognises: (record) =>
    'problem' in record &&
    Array.isArray(record.steps) &&
    'label' in record &&
    ('final_answer_correct' in record || 'generator' in record),
  read(record) {
    const texts = stepTextsOf(record.steps, 'steps');
    const firstError = typeof record.label === 'boolean' ? NaN : (numberOf(record.label) ?? NaN);
    if (!Number.isInteger(firstError) || firstError < -1 || firstError >= texts.length)
      throw new UserError(`its "label" is neither -1 nor the index of one of its ${texts.length} steps`);
    const labelOf = (step: number): StepLabel | undefined => {
      if (firstError === -1 || step < firstError) return 1;
      return step === firstError ? -1 : undefined;
    };
    return [
      {
        question: textOf(record.problem) ?? '',
        ...imagesOf(record),
        policyModel: textOf(record.generator) || undefined,
        outcome: truthOf(record.final_answer_correct),
        steps: texts.map((text, step) => ({ text, fileLabel: labelOf(step) })),
      },
    ];
  },
};
