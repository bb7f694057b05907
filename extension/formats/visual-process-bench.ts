import { UserError } from '../domain/errors';
import type { Rollout, StepLabel } from '../domain/rollout';
import { checkSameCount, imagesOf, isRecord, listOf, numberOf, textOf } from './fields';
import type { Format, JsonRecord } from './format';

function labelOf(value: unknown, index: number): StepLabel | undefined {
  if (value === null || value === undefined) return undefined;
  const label = typeof value === 'boolean' ? undefined : numberOf(value);
  if (label === 1 || label === 0 || label === -1) return label;
  throw new UserError(`the label of step ${index + 1} is not 1, 0 or -1`);
}

export const visualProcessBenchFormat: Format = {
  name: 'VisualProcessBench',
  recognises: (record) => isRecord(record.response) && 'steps' in record.response,
  read(record) {
    const response = record.response as JsonRecord;
    const steps = listOf(response.steps, 'response.steps');
    const labels = listOf(
      response.process_correctness ?? steps.map(() => null),
      'response.process_correctness',
    );
    checkSameCount(steps.length, labels.length);
    return [
      {
        question: textOf(record.question) ?? '',
        ...imagesOf(record),
        answer: textOf(record.answer),
        source: textOf(record.data_source) || undefined,
        policyModel: textOf(record.policy_model) || undefined,
        steps: steps.map((step, index) => {
          const text = textOf(step);
          if (text === undefined) throw new UserError(`step ${index + 1} is not text`);
          return { text, fileLabel: labelOf(labels[index], index) };
        }),
      },
    ];
  },
};

/** Without labels the row still opens, as a rollout that waits for them. */
export function visualProcessBenchRow(rollout: Rollout, source: string, labels?: StepLabel[]): JsonRecord {
  return {
    image: rollout.images,
    question: rollout.question,
    answer: rollout.answer ?? '',
    response: { steps: rollout.steps.map((step) => step.text), process_correctness: labels },
    policy_model: rollout.policyModel ?? '',
    data_source: source,
  };
}
