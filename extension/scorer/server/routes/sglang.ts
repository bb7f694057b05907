import { z } from 'zod';
import type { Server } from '../server';
import type { Caller } from '../server-api';
import type { ServerPrompt } from '../server-prompts';
import {
  checkLength,
  checkNothingQuoted,
  picturesIn,
  promptMismatch,
  withPlaceholders,
  type Question,
  type Route,
  type RouteSetting,
} from './route';

/** A logarithm and a token id, and then the token's text. */
const entry = z.tuple([z.number().nullable(), z.number()], z.unknown());

const lengthSchema = z.object({ meta_info: z.object({ prompt_tokens: z.number() }) });
const generateSchema = z.object({
  meta_info: z.object({
    prompt_tokens: z.number(),
    input_token_logprobs: z.array(entry),
    input_token_ids_logprobs: z.array(z.array(entry).nullable()),
    output_token_ids_logprobs: z.array(z.array(entry).nullable()),
  }),
});

function bodyOf({ api, served }: Server, input: object): object {
  return {
    ...input,
    ...(served.checkpoints.length > 1 && { lora_path: api.model }),
    // The generated token's probabilities are taken after the temperature and the penalties.
    sampling_params: { max_new_tokens: 1, temperature: 1, top_p: 1, top_k: -1, repetition_penalty: 1 },
  };
}

/** How many tokens SGLang makes of a text and its pictures. */
export async function sglangLength(
  server: Server,
  text: string,
  pictures: string[],
  by: Caller,
): Promise<number> {
  const body = bodyOf(server, { text, image_data: pictures });
  return (await server.api.compute('/generate', body, lengthSchema, by)).meta_info.prompt_tokens;
}

/** With images SGLang works on text, even where it is given tokens. */
export function sglangRoute(setting: RouteSetting): Route {
  const { api, tokenizer, labels, vision } = setting;

  const textOf = ({ passages }: ServerPrompt): string => {
    const { text, reads } = passages[passages.length - 1];
    return [...passages.slice(0, -1).map((passage) => passage.text), text.slice(0, reads.at(-1))].join(
      vision?.placeholder,
    );
  };

  /** Runs the opening, which the rollouts then find in the prefix cache. */
  async function growthOf(prompt: ServerPrompt, question: Question): Promise<number> {
    const { runs, passages } = prompt;
    const text = [...passages.slice(0, -1).map((passage) => passage.text), 'a'].join(vision?.placeholder);
    const ids = withPlaceholders(runs.with(-1, await tokenizer.idsOf('a', question)), setting);
    return (await sglangLength(setting, text, picturesIn(prompt, question), question)) - ids.length;
  }

  return {
    name: '/generate, one pass a rollout',
    async read(prompt, question) {
      const { runs, reads, images } = prompt;
      const ids = withPlaceholders(runs, setting);
      if (images.length > 0) checkNothingQuoted(prompt);
      const length =
        ids.length + (images.length > 0 ? await (question.growth ??= growthOf(prompt, question)) : 0);
      checkLength(length, setting);
      const tail = runs[runs.length - 1].slice(reads[0]);
      const input =
        images.length > 0
          ? { text: textOf(prompt), image_data: picturesIn(prompt, question) }
          : { input_ids: ids };
      const body = bodyOf(setting, {
        ...input,
        return_logprob: true,
        logprob_start_len: length - tail.length,
        token_ids_logprob: labels,
      });
      const { meta_info: reply } = await api.compute('/generate', body, generateSchema, question);
      if (
        reply.prompt_tokens !== length ||
        reply.input_token_ids_logprobs.length !== tail.length ||
        tail.some((id, at) => reply.input_token_logprobs.at(at)?.[1] !== id)
      )
        throw promptMismatch(
          setting,
          'Start it without --allow-auto-truncate, or use vLLM with --enable-scale-out.',
        );
      // Entry k is the prediction of token start + k. That of the generated token follows the prompt's.
      const entries = [...reply.input_token_ids_logprobs, ...reply.output_token_ids_logprobs];
      return reads.map((read) => {
        const found = entries.at(read - reads[0] + 1);
        return labels.map((label) => found?.find(([, id]) => id === label)?.[0]);
      });
    },
  };
}
