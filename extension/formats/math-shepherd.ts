import { UserError } from '../domain/errors';
import type { Step } from '../domain/rollout';
import { checkStepCount, textOf } from './fields';
import type { Format } from './format';

const stepMark = 'ки';

/** `label` is `input` with a sign in place of each mark, so a sign is found by position and never taken from the maths. */
function markedSteps(input: string, label: string): Step[] {
  const steps: Step[] = [];
  let start = 0;
  for (let mark = input.indexOf(stepMark); mark >= 0; mark = input.indexOf(stepMark, mark + 1)) {
    const at = mark - steps.length * (stepMark.length - 1);
    // The two letters also occur in Russian words, which `label` keeps.
    if (label.startsWith(stepMark, at)) continue;
    const text = input.slice(start, mark);
    if (!label.startsWith(text, at - text.length) || (label[at] !== '+' && label[at] !== '-'))
      throw new UserError(`its "label" does not repeat step ${steps.length + 1} of "input" with + or -`);
    checkStepCount(steps.push({ text: text.trim(), fileLabel: label[at] === '+' ? 1 : -1 }));
    start = mark + stepMark.length;
  }
  const rest = input.slice(start).trim();
  return rest ? [...steps, { text: rest }] : steps;
}

export const mathShepherdFormat: Format = {
  name: 'Math-Shepherd',
  recognises: ({ input, label }) =>
    typeof input === 'string' && typeof label === 'string' && input.includes(stepMark),
  read(record) {
    const [first, ...later] = markedSteps((record.input as string).trim(), (record.label as string).trim());
    const split = first.text.indexOf('Step 1:');
    if (split < 0) throw new UserError('it has no "Step 1:" to show where the question ends');
    return [
      {
        question: first.text.slice(0, split).trim(),
        images: [],
        source: textOf(record.task) || undefined,
        steps: [{ ...first, text: first.text.slice(split) }, ...later],
      },
    ];
  },
};
