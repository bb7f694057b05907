import { UserError } from '../domain/errors';
import { chat, type ChatReply, type ChatRequest } from './chat';
import { RequestFailure, type Connection } from '../client/connection';

export interface ServerTraits {
  /** The model that answers. llama.cpp serves the one it has, whatever name is asked for. */
  model: string;
  /** The server puts the turn so far before each continuation, as llama.cpp does. */
  echoes: boolean;
  /** The most choices that one request gives. */
  choices: number;
}

type Ask = (request: Partial<ChatRequest>) => Promise<ChatReply>;

const question = 'Count from one to twenty in words.';
const opening = 'The first few numbers, in their usual order, are: one, two, three, four,';
/** Text splits into tokens a little differently at a turn's edge. Ending a turn and opening one takes more. */
const edgeTokens = 2;
const remedy =
  'Use a current vLLM, SGLang or llama.cpp, with no proxy that drops "continue_final_message" or "usage".';

/** A model may carry on in a new turn too, so its text proves little. The length of the prompt does. */
async function checkContinuing(
  ask: Ask,
  fresh: ChatReply,
  endpoint: string,
): Promise<Pick<ServerTraits, 'echoes'>> {
  const refusal = (cause: string): UserError =>
    new UserError(
      `${endpoint} does not continue a partial answer, so its MC scores would be wrong: ${cause} ${remedy}`,
    );

  const [asOneTurn, continued] = await Promise.all([
    ask({ user: `${question} ${opening}` }),
    ask({ soFar: opening }).catch((error: unknown) => {
      throw error instanceof RequestFailure && !error.transient ? refusal(error.message) : error;
    }),
  ]);
  const { text } = continued.completions[0];
  // The reply is too short for the model to have written the opening itself.
  if (text.startsWith(opening)) return { echoes: true };
  if (text.trim() !== '' && text === fresh.completions[0].text) throw refusal('it starts the answer again.');

  const [bare, joined, tokens] = [fresh, asOneTurn, continued].map(({ promptTokens }) => promptTokens ?? 0);
  if (joined <= bare) {
    throw new UserError(
      `${endpoint} does not report "usage.prompt_tokens", so nothing shows that it continues a partial answer. ${remedy}`,
    );
  }
  if (Math.abs(tokens - joined) > edgeTokens) {
    // Some templates add to an open turn, such as an empty thought. Closing the turn must then add more.
    const closed = await ask({ soFar: opening, closeTurn: true });
    if ((closed.promptTokens ?? 0) <= tokens) throw refusal('it starts a new turn.');
  }
  return { echoes: false };
}

async function mostChoices(ask: Ask, choices: number): Promise<number> {
  try {
    return choices === 1 ? 1 : (await ask({ choices, maxTokens: 1, temperature: 1 })).completions.length;
  } catch (error) {
    if (error instanceof RequestFailure && !error.transient) return mostChoices(ask, Math.floor(choices / 2));
    throw error;
  }
}

/** Learns how a server behaves from a few tiny requests, and refuses one that cannot continue a turn. */
export async function checkServer(
  connection: Connection,
  model: string,
  choicesWanted: number,
  signal: AbortSignal,
): Promise<ServerTraits> {
  const ask: Ask = (request) =>
    chat(connection, { model, user: question, choices: 1, maxTokens: 4, temperature: 0, ...request }, signal);
  const fresh = await ask({});
  const continuing = await checkContinuing(ask, fresh, connection.endpoint);
  return { ...continuing, model: fresh.model ?? model, choices: await mostChoices(ask, choicesWanted) };
}
