import type { Step } from '../domain/rollout';
import {
  checkSameCount,
  imagesOf,
  listOf,
  mcScoreOf,
  numberOf,
  stepTextsOf,
  textOf,
  truthOf,
} from './fields';
import type { Format } from './format';

function stepOf(text: string, value: unknown, index: number): Step {
  const isNumber = typeof value !== 'boolean' && numberOf(value) !== undefined;
  const verdict = isNumber ? undefined : truthOf(value);
  return verdict === undefined
    ? { text, mc: mcScoreOf(value, index) }
    : { text, fileLabel: verdict ? 1 : -1 };
}

/** TRL's stepwise supervision. Booleans are labels, and numbers are MC scores. */
export const stepwiseFormat: Format = {
  name: 'TRL stepwise',
  recognises: (record) =>
    textOf(record.prompt) !== undefined && Array.isArray(record.completions) && 'labels' in record,
  read(record) {
    const texts = stepTextsOf(record.completions, 'completions');
    const labels = listOf(record.labels, 'labels');
    checkSameCount(texts.length, labels.length);
    return [
      {
        question: textOf(record.prompt) ?? '',
        ...imagesOf(record),
        answer: textOf(record.answer),
        source: textOf(record.source) || undefined,
        steps: texts.map((text, index) => stepOf(text, labels[index], index)),
      },
    ];
  },
};
