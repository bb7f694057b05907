import { UserError } from '../domain/errors';
import type { StepLabel } from '../domain/rollout';
import { checkSameCount, imagesOf, textOf } from './fields';
import type { Format } from './format';
import { turnsOf } from './turns';

const verdicts = new Map<unknown, StepLabel>([
  ['+', 1],
  ['=', 0],
  ['-', -1],
]);
const solutionHeading = '### Solution Process:';

export const conversationsFormat: Format = {
  name: 'VisualPRM conversations',
  recognises: (record) =>
    turnsOf(record).some((turn) => turn.from === 'gpt' && verdicts.has(textOf(turn.value)?.trim())),
  read(record) {
    const said = (from: string): string[] =>
      turnsOf(record)
        .filter((turn) => turn.from === from)
        .map((turn) => textOf(turn.value) ?? '');
    const [opening = '', ...later] = said('human');
    const split = opening.indexOf(solutionHeading);
    if (split < 0) throw new UserError(`its first turn has no "${solutionHeading}" heading`);
    const texts = [opening.slice(split + solutionHeading.length).replace(/^\n/, ''), ...later];
    const replies = said('gpt');
    checkSameCount(texts.length, replies.length);
    return [
      {
        question: opening.slice(0, split).replace('### Question:', '').trim(),
        ...imagesOf(record),
        answer: textOf(record.answer),
        steps: texts.map((text, index) => {
          const fileLabel = verdicts.get(replies[index].trim());
          if (fileLabel === undefined) throw new UserError(`the reply to step ${index + 1} is not +, = or -`);
          return { text, fileLabel };
        }),
      },
    ];
  },
};
