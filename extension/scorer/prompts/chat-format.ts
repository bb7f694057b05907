import { UserError } from '../../domain/errors';

export interface ChatTurn {
  role: 'system' | 'user' | 'assistant';
  content: string;
}

/** Applies a model's chat template, with the generation prompt and with thinking turned off. */
export type RenderChat = (turns: ChatTurn[]) => string | Promise<string>;

/** The text that a chat template puts around the turns. */
export interface ChatFormat {
  /** All before the first user's text, with `{system}`. */
  opening: string;
  userToAssistant: string;
  assistantToUser: string;
  /** What the template adds only where the model is to answer, such as an empty thinking block. */
  beforeAnswer: string;
  trims: boolean;
}

export const chatMl: ChatFormat = {
  opening: '<|im_start|>system\n{system}<|im_end|>\n<|im_start|>user\n',
  userToAssistant: '<|im_end|>\n<|im_start|>assistant\n',
  assistantToUser: '<|im_end|>\n<|im_start|>user\n',
  beforeAnswer: '',
  trims: false,
};

const [system, mark] = ['PRMLENSSYSTEM', 'PRMLENSTURN'];

/** Finds a template's format by having it render a conversation of marks. */
export async function chatFormatOf(render: RenderChat): Promise<ChatFormat> {
  const turnsWith = (first: string, last = mark): ChatTurn[] =>
    [first, mark, mark, mark, last].map((content, at) => ({
      role: at % 2 === 0 ? 'user' : 'assistant',
      content,
    }));
  const withSystem = (last?: string): ChatTurn[] => [
    { role: 'system', content: system },
    ...turnsWith(mark, last),
  ];
  // Some templates refuse a system turn, drop it, or move it to the last turn. Its text then opens the user's first turn.
  const takesSystem = await Promise.resolve(withSystem())
    .then(render)
    .then(
      (text) => text.split(mark)[0].includes(system),
      () => false,
    );
  const conversation = takesSystem ? withSystem : (last?: string) => turnsWith(`${system}\n\n${mark}`, last);
  const parts = (await render(conversation())).split(mark);
  const [opening, userToAssistant, assistantToUser, second, third, toAnswer] = parts;
  if (parts.length !== 6 || second !== userToAssistant || third !== assistantToUser) {
    throw new UserError(
      "The model's chat template does not frame every turn alike. Write a protocol file for it.",
    );
  }
  const added = toAnswer.startsWith(userToAssistant) ? toAnswer.slice(userToAssistant.length) : '';
  return {
    opening: opening.replace(system, '{system}'),
    userToAssistant,
    assistantToUser,
    // A model that always thinks has the block opened for it, and a verdict comes only after its end.
    beforeAnswer: /<think>\s*$/.test(added) ? `${added}\n</think>\n\n` : added,
    trims: !(await render(conversation(` ${mark} `))).includes(` ${mark} `),
  };
}
