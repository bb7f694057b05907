import { z } from 'zod';
import { unlessRefused, type Caller } from '../server-api';
import { templateSettings, type Message } from '../server-tokenizer';
import type { ServerVision } from '../served-vision';
import { imagePart } from '../server-vision';
import { choicesSchema, firstTokenCandidates } from './first-token';
import {
  checkNothingQuoted,
  checkPrompt,
  oneToken,
  picturesIn,
  promptMismatch,
  runsUpTo,
  type Route,
  type RouteSetting,
} from './route';

/** What the server's template puts around one user's turn. */
interface Frame {
  system: Message[];
  opening: string;
  toAnswer: string;
}

const mark = 'PRMLENSTURN';
const remedy = 'Images have to go through its chat template. Start it with --enable-scale-out.';

const chatSchema = z.object({
  prompt_token_ids: z.array(z.number()),
  choices: choicesSchema(z.object({ token: z.string() })),
});

async function framesOf({ tokenizer }: RouteSetting, system: string, by: Caller): Promise<Frame[]> {
  const frames: Frame[] = [];
  for (const turns of [[{ role: 'system', content: system }], []]) {
    const text = await unlessRefused(tokenizer.render([...turns, { role: 'user', content: mark }], by));
    const [opening, toAnswer] = text?.split(mark) ?? [];
    if (toAnswer !== undefined) frames.push({ system: turns, opening, toAnswer });
  }
  return frames;
}

function contentOf(
  texts: string[],
  pictures: string[],
  { inPlace, placeholder, trailer }: ServerVision,
): object[] {
  if (!inPlace) return [...pictures.map(imagePart), { type: 'text', text: texts.join(placeholder) }];
  return texts.flatMap((whole, at) => {
    const text = at > 0 && whole.startsWith(trailer) ? whole.slice(trailer.length) : whole;
    return [...(at > 0 ? [imagePart(pictures[at - 1])] : []), ...(text ? [{ type: 'text', text }] : [])];
  });
}

/**
 * For images on a vLLM without /inference/v1/generate. All that follows the template's opening goes in one turn, the
 * protocol's own control tokens too, so any protocol fits that opens as the template does.
 */
export async function chatRoute(
  setting: RouteSetting,
  vision: ServerVision,
  system: string,
  by: Caller,
): Promise<Route> {
  const { api, labels } = setting;
  const frames = await framesOf(setting, system, by);

  function conversationOf(passages: string[], pictures: string[]): object {
    const frame = frames.find(({ opening }) => passages[0].startsWith(opening));
    if (!frame) throw promptMismatch(setting, remedy);
    const texts = passages.with(0, passages[0].slice(frame.opening.length));
    const last = texts[texts.length - 1];
    const answers = frame.toAnswer !== '' && last.endsWith(frame.toAnswer);
    const content = contentOf(
      answers ? texts.with(-1, last.slice(0, -frame.toAnswer.length)) : texts,
      pictures,
      vision,
    );
    return {
      messages: [...frame.system, { role: 'user', content }],
      add_generation_prompt: answers,
      continue_final_message: !answers,
    };
  }

  return {
    name: '/v1/chat/completions, a request a step',
    read(prompt, question) {
      checkNothingQuoted(prompt);
      const texts = prompt.passages.map(({ text }) => text);
      const { text, reads: places } = prompt.passages[texts.length - 1];
      return Promise.all(
        prompt.reads.map(async (read, step) => {
          const body = {
            ...oneToken,
            ...templateSettings,
            ...conversationOf(texts.with(-1, text.slice(0, places[step])), picturesIn(prompt, question)),
            logprobs: true,
            logprob_token_ids: labels,
            return_tokens_as_token_ids: true,
            return_token_ids: true,
          };
          const reply = await api.compute('/v1/chat/completions', body, chatSchema, question);
          checkPrompt(reply.prompt_token_ids, runsUpTo(prompt, read), setting, remedy);
          const found = firstTokenCandidates(reply.choices);
          return labels.map((id) => found?.find(({ token }) => token === `token_id:${id}`)?.logprob);
        }),
      );
    },
  };
}
