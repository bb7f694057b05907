import type {
  ChatCompletionContentPart,
  ChatCompletionCreateParamsNonStreaming,
} from 'openai/resources/chat/completions';
import { z } from 'zod';
import type { Completion } from '../domain/continuations';
import { RequestFailure, type Connection } from '../client/connection';

export type UserTurn = string | ChatCompletionContentPart[];

export interface ChatRequest {
  model: string;
  user: UserTurn;
  /** The assistant's turn so far. */
  soFar?: string;
  /** Ends that turn and begins another, which only the check of a server wants. */
  closeTurn?: boolean;
  choices: number;
  maxTokens: number;
  temperature: number;
}

export interface ChatReply {
  /** At least one, and perhaps fewer than were asked for. */
  completions: Completion[];
  /** The server's own name for the model that answered. */
  model?: string;
  promptTokens?: number;
  completionTokens?: number;
}

const replySchema = z.object({
  model: z.string().nullish(),
  choices: z.array(
    z.object({ finish_reason: z.string().nullish(), message: z.object({ content: z.string().nullish() }) }),
  ),
  usage: z.object({ prompt_tokens: z.number().nullish(), completion_tokens: z.number().nullish() }).nullish(),
});

/** Whether each stop reason means a cut-off. Any other, such as "abort" or "error", is no sample of the model. */
const stopReasons = new Map([
  ['stop', false],
  ['length', true],
  ['repetition', true],
]);

/** Left unsaid, these come from the server or the checkpoint, and some checkpoints ask for top-k 1. */
const fixedSampling = { top_p: 1, top_k: 50, min_p: 0, repetition_penalty: 1 };

export function chat(connection: Connection, request: ChatRequest, signal: AbortSignal): Promise<ChatReply> {
  const { model, user, soFar, closeTurn = false, choices, maxTokens, temperature } = request;
  const body: ChatCompletionCreateParamsNonStreaming = {
    model,
    messages: [
      { role: 'user', content: user },
      // SGLang continues only a turn that is a plain string.
      ...(soFar === undefined ? [] : [{ role: 'assistant' as const, content: soFar }]),
    ],
    n: choices,
    max_tokens: maxTokens,
    temperature,
    ...fixedSampling,
    ...(soFar !== undefined && { continue_final_message: !closeTurn, add_generation_prompt: closeTurn }),
  };
  return connection.request(async (client, attempt) => {
    const { data } = replySchema.safeParse(await client.chat.completions.create(body, { signal: attempt }));
    const completions = (data?.choices ?? []).flatMap(({ finish_reason: reason, message }) => {
      const cutOff = stopReasons.get(reason ?? 'stop');
      return cutOff === undefined ? [] : [{ text: message.content ?? '', cutOff }];
    });
    if (completions.length === 0)
      throw new RequestFailure(`${connection.endpoint} answered without a finished choice.`, true);
    return {
      completions: completions.slice(0, choices),
      model: data?.model || undefined,
      promptTokens: data?.usage?.prompt_tokens ?? undefined,
      completionTokens: data?.usage?.completion_tokens ?? undefined,
    };
  }, signal);
}
