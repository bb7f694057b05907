import { isDeepStrictEqual } from 'node:util';
import { LRUCache } from 'lru-cache';
import { z } from 'zod';
import { UserError } from '../../domain/errors';
import type { ServedModel } from './served-model';
import { unlessRefused, type Caller, type ServerApi } from './server-api';

export interface Tokens {
  ids: number[];
  /** As the vocabulary has them, which for a control token is its text. */
  spellings: string[];
}

export interface Message {
  role: string;
  content: string | object[];
}

/** The settings with which the local scorer renders a template, so that both find the same format. */
export const templateSettings = {
  chat_template_kwargs: { enable_thinking: false, date_string: '26 Jul 2024' },
};

const tokensSchema = z.object({ tokens: z.array(z.number()), token_strs: z.array(z.string()).nullish() });
const vllmText = z.object({ prompt: z.string() }).transform(({ prompt }) => prompt);
const sglangText = z.object({ text: z.string() }).transform(({ text }) => text);
const completionSchema = z.object({ choices: z.array(z.object({ text: z.string() })).min(1) });

/** Vocabularies are learnt on words cut from the symbols that follow them, so such a token was added by hand. */
export const wordThenSymbol = /(?<=[\p{L}\p{N}])[^\p{L}\p{M}\p{N}\s'’]/u;

const withSpace = (spelling: string): string => spelling.replace(/^[Ġ▁]/, ' ');

/** A model's tokenizer and chat template, as its server applies them. */
export class ServerTokenizer {
  private readonly recent = new LRUCache<string, Tokens>({ max: 256 });
  private readonly spellings = new Map<number, string>();
  private readonly special = new Map<number, boolean>();

  constructor(
    private readonly api: ServerApi,
    private readonly engine: ServedModel['engine'],
    /** False for a classifier. */
    private readonly generates: boolean,
  ) {}

  /** Control tokens in `text` are live. */
  async encode(text: string, by: Caller): Promise<Tokens> {
    const known = text === '' ? { ids: [], spellings: [] } : this.recent.get(text);
    if (known) return known;
    const body = { prompt: text, add_special_tokens: false, return_token_strs: true };
    const { tokens: ids, token_strs } = await this.api.ask('/tokenize', body, tokensSchema, by);
    const tokens = { ids, spellings: token_strs ?? (await this.spell(ids, by)) };
    this.recent.set(text, tokens);
    return tokens;
  }

  async idsOf(text: string, by: Caller): Promise<number[]> {
    const { tokens } = await this.api.ask(
      '/tokenize',
      { prompt: text, add_special_tokens: false },
      tokensSchema,
      by,
    );
    return tokens;
  }

  async encodeChat(messages: Message[], by: Caller): Promise<number[]> {
    return (await this.api.ask('/tokenize', { messages, ...templateSettings }, tokensSchema, by)).tokens;
  }

  decode(tokens: number[], by: Caller): Promise<string> {
    const text = this.engine === 'SGLang' ? sglangText : vllmText;
    return this.api.ask('/detokenize', { tokens, skip_special_tokens: false }, text, by);
  }

  /** The template's text for `messages`, with the generation prompt. */
  async render(messages: Message[], by: Caller): Promise<string> {
    const ids = await this.encodeChat(messages, by);
    const decoded = await this.decode(ids, by);
    // SentencePiece puts a space after a control token, which decoding keeps and encoding adds again.
    for (const text of [decoded, decoded.replace(/(<\/?s>|\|>) /g, '$1')]) {
      if (isDeepStrictEqual(await this.idsOf(text, by), ids)) return text;
    }
    throw new UserError(
      `The chat template at ${this.api.endpoint} cannot be read back from its tokens. Write a protocol file for it.`,
    );
  }

  /** The token that the tokenizer puts before every prompt, if there is one. */
  async addedOpening(by: Caller): Promise<string | undefined> {
    const [first] = await this.idsOf('a', by);
    const { tokens } = await this.api.ask(
      '/tokenize',
      { prompt: 'a', add_special_tokens: true },
      tokensSchema,
      by,
    );
    return tokens[0] === first ? undefined : this.decode([tokens[0]], by);
  }

  async isOneToken(text: string, by: Caller): Promise<boolean> {
    const { spellings } = await this.encode(text, by);
    return spellings.length === 1 || spellings.includes(text);
  }

  /** A label is a vocabulary entry, or text such as " +" that is one token. */
  async labelId(label: string, by: Caller): Promise<number | undefined> {
    const text = withSpace(label);
    const alone = await this.encode(text, by);
    // SentencePiece gives the entry without a space only in the middle of a text.
    for (const { ids, spellings } of [alone, await this.encode(`\n${text}`, by)]) {
      if (withSpace(spellings.at(-1) ?? '') === text) return ids.at(-1);
    }
    return alone.ids.length === 1 ? alone.ids[0] : undefined;
  }

  /** No route lists the control tokens, but they are the ones that a server leaves out of an answer's text. */
  async isControl(id: number, spelling: string, by: Caller): Promise<boolean> {
    if (!wordThenSymbol.test(spelling)) return false;
    const special =
      this.special.get(id) ?? (await this.isLeftOut(id, by)) ?? /^[^\p{L}\p{N}\s]/u.test(spelling);
    this.special.set(id, special);
    return special;
  }

  private async isLeftOut(id: number, by: Caller): Promise<boolean | undefined> {
    const { api } = this;
    const skipping = { skip_special_tokens: true };
    if (this.engine === 'SGLang')
      return (await api.ask('/detokenize', { tokens: [id], ...skipping }, sglangText, by)) === '';
    if (!this.generates) return undefined;
    const body = { prompt: await this.idsOf('a', by), max_tokens: 1, allowed_token_ids: [id], ...skipping };
    const reply = await unlessRefused(api.compute('/v1/completions', body, completionSchema, by));
    return reply && reply.choices[0].text === '';
  }

  /** SGLang's /tokenize gives no spellings, but its /detokenize takes many lists at once. */
  private async spell(ids: number[], by: Caller): Promise<string[]> {
    const unknown = [...new Set(ids)].filter((id) => !this.spellings.has(id));
    if (unknown.length > 0) {
      const body = { tokens: unknown.map((id) => [id]), skip_special_tokens: false };
      const { text } = await this.api.ask('/detokenize', body, z.object({ text: z.array(z.string()) }), by);
      unknown.forEach((id, at) => this.spellings.set(id, text[at]));
    }
    return ids.map((id) => this.spellings.get(id) ?? '');
  }
}
