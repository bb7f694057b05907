import { z } from 'zod';
import { oneToken, type Route, type RouteSetting } from './route';

export const completionsSchema = z.object({
  choices: z.array(
    z.object({
      index: z.number(),
      logprobs: z
        .object({ top_logprobs: z.array(z.record(z.string(), z.number().nullable()).nullable()) })
        .nullish(),
    }),
  ),
});

/** Text only. A rollout's prompts go in one request, shortest first, so each finds the last in the prefix cache. */
export function completionsRoute({ api, labels }: RouteSetting): Route {
  return {
    name: '/v1/completions, a prompt a step',
    async read({ runs: [ids], reads }, question) {
      const body = {
        ...oneToken,
        prompt: reads.map((read) => ids.slice(0, read + 1)),
        logprobs: labels.length,
        logprob_token_ids: labels,
        return_tokens_as_token_ids: true,
      };
      const { choices } = await api.compute('/v1/completions', body, completionsSchema, question);
      return reads.map((_, step) => {
        const found = choices.find(({ index }) => index === step)?.logprobs?.top_logprobs[0];
        return labels.map((id) => found?.[`token_id:${id}`]);
      });
    },
  };
}
