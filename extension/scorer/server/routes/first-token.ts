import { z } from 'zod';

type Candidate<Token> = Token & { logprob: number | null };
type Choices<Token> = { logprobs?: { content: { top_logprobs: Candidate<Token>[] }[] } | null }[];

/** vLLM's `choices`. Its routes differ only in how they name a `token`. */
export function choicesSchema<Token extends object>(token: z.ZodType<Token>): z.ZodType<Choices<Token>> {
  const candidates = z.array(token.and(z.object({ logprob: z.number().nullable() })));
  const logprobs = z.object({ content: z.array(z.object({ top_logprobs: candidates })) });
  return z.array(z.object({ logprobs: logprobs.nullish() }));
}

export function firstTokenCandidates<Token>(choices: Choices<Token>): Candidate<Token>[] | undefined {
  return choices.at(0)?.logprobs?.content.at(0)?.top_logprobs;
}
