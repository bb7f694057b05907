import type { Rollout, StepLabel } from '../domain/rollout';
import { checkSameCount, imagesOf, isRecord, listOf, ratingOf, stepTextsOf, textOf } from './fields';
import type { Format, JsonRecord } from './format';

export const visualProcessBenchFormat: Format = {
  name: 'VisualProcessBench',
  recognises: (record) => isRecord(record.response) && 'steps' in record.response,
  read(record) {
    const response = record.response as JsonRecord;
    const steps = stepTextsOf(response.steps, 'response.steps');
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
        steps: steps.map((text, index) => ({ text, fileLabel: ratingOf(labels[index], index) })),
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
