import { isDeepStrictEqual } from 'node:util';
import { UserError } from '../../domain/errors';
import { promptPieces } from '../prompts/prompt-pieces';
import type { Protocol } from '../prompts/protocol';
import { promptText, quotedPlaces, type Passage, type PromptText } from './prompt-text';
import type { Caller } from './server-api';
import { wordThenSymbol, type ServerTokenizer, type Tokens } from './server-tokenizer';

export interface ServerPrompt extends PromptText {
  /** The tokens of each passage. The last ends with its last read. */
  runs: number[][];
  /** The tokens of the last run at which scores are read. */
  reads: number[];
  /** A control token or image placeholder that the data holds. In `runs` it is text; in `passages` it is live. */
  quoted?: string;
}

/** Text that is tokenized in one request, and where in its passage it starts. */
interface Part extends Tokens {
  text: string;
  start: number;
}

/** Turns a question and its steps into the tokens that a protocol asks for, by the server's tokenizer. */
export class ServerPrompts {
  private constructor(
    private readonly tokenizer: ServerTokenizer,
    private readonly protocol: Protocol,
    /** Strings that stay text in the data, whatever the tokenizer takes them for. */
    private readonly reserved: string[],
    private readonly opening: string,
    /** Any control token, which no token can span. */
    private readonly divider?: { text: string; id: number },
  ) {}

  static async open(
    tokenizer: ServerTokenizer,
    protocol: Protocol,
    imageTokens: string[],
    by: Caller,
  ): Promise<ServerPrompts> {
    for (const token of protocol.controlTokens) {
      if (await tokenizer.isOneToken(token, by)) continue;
      throw new UserError(
        `The protocol "${protocol.name}" needs the token ${token}, which the served model's tokenizer lacks. Choose another protocol, or write a protocol file.`,
      );
    }
    const added = (await tokenizer.addedOpening(by)) ?? '';
    const { ids, spellings } = await tokenizer.encode(protocol.nextStep + protocol.opening, by);
    const at = spellings.findIndex((spelling) => /^[<[].*\w.*[>\]]$/.test(spelling));
    return new ServerPrompts(
      tokenizer,
      protocol,
      [...protocol.controlTokens, ...imageTokens],
      protocol.opening.startsWith(added) ? '' : added,
      at < 0 ? undefined : { text: spellings[at], id: ids[at] },
    );
  }

  write(question: string, steps: string[], imageCount: number, by: Caller): Promise<ServerPrompt[]> {
    return Promise.all(
      promptPieces(this.protocol, question, steps, imageCount).map(async (pieces) => {
        const text = promptText([{ template: this.opening }, ...pieces]);
        const encoded = await Promise.all(text.passages.map((passage) => this.encode(passage, by)));
        const last = text.images.length;
        const reads = await this.findReads(encoded[last].parts, text.passages[last].reads, by);
        const runs = encoded.map(({ parts }) => parts.flatMap(({ ids }) => ids));
        // Nothing after the last read can change a score.
        runs[last].length = reads[reads.length - 1] + 1;
        return { ...text, runs, reads, quoted: encoded.flatMap(({ quoted }) => quoted).at(0) };
      }),
    );
  }

  /**
   * No server tokenizes with its control tokens turned off, so each one in the data is cut in two. The cut comes
   * where a word meets a symbol, which is where the tokenizer itself cuts plain text.
   */
  private async encode(passage: Passage, by: Caller): Promise<{ parts: Part[]; quoted: string[] }> {
    const isQuoted = (token: string): boolean => quotedPlaces(passage, token).length > 0;
    const quoted = this.reserved.filter(isQuoted);
    for (;;) {
      const cuts = quoted.flatMap((token) => {
        const inside = token.search(wordThenSymbol);
        if ([...token].length < 2) throw new UserError(`The text holds the control token ${token}.`);
        return quotedPlaces(passage, token).map((at) => at + (inside > 0 ? inside : [...token][0].length));
      });
      const apart = this.protocol.tokenizeApart ? passage.ends : [];
      const starts = [...new Set([0, ...cuts, ...apart])].sort((a, b) => a - b);
      const parts = await Promise.all(
        starts.map(async (start, at): Promise<Part> => {
          const text = passage.text.slice(start, starts.at(at + 1));
          return { text, start, ...(await this.tokenizer.encode(text, by)) };
        }),
      );
      const seen = new Map(parts.flatMap(({ ids, spellings }) => ids.map((id, at) => [spellings[at], id])));
      const known = quoted.length;
      for (const [spelling, id] of seen) {
        if (!wordThenSymbol.test(spelling) || quoted.includes(spelling) || !isQuoted(spelling)) continue;
        if (await this.tokenizer.isControl(id, spelling, by)) quoted.push(spelling);
      }
      if (quoted.length === known) return { parts, quoted };
    }
  }

  private async findReads(parts: Part[], places: number[], by: Caller): Promise<number[]> {
    const counts = await Promise.all(
      parts.map((part) => {
        const own = places.map((at) => at - part.start).filter((at) => at > 0 && at <= part.text.length);
        return this.countTokensBefore(part, own, by);
      }),
    );
    let earlier = 0;
    const reads = parts.flatMap(({ ids }, at) => {
      earlier += ids.length;
      return counts[at].map((count) => earlier - ids.length + count - 1);
    });
    if (reads.length < places.length) throw new UserError('No text comes before the first score.');
    return reads;
  }

  private async countTokensBefore(part: Part, places: number[], by: Caller): Promise<number[]> {
    const { text, ids } = part;
    const atOnce = places.length > 1 ? await this.countByDividers(part, places, by) : undefined;
    const count = async (place: number): Promise<number> => {
      const before = place === text.length ? ids : await this.tokenizer.idsOf(text.slice(0, place), by);
      if (before.every((id, at) => id === ids[at])) return before.length;
      throw new UserError(`The {read} of the protocol "${this.protocol.name}" falls inside a token.`);
    };
    return atOnce ?? Promise.all(places.map(count));
  }

  /** One request in place of one for each step. Undefined where a divider changes the tokens beside it. */
  private async countByDividers(
    { text, ids }: Part,
    places: number[],
    by: Caller,
  ): Promise<number[] | undefined> {
    const { divider } = this;
    if (!divider) return undefined;
    const stretches = [0, ...places].map((start, at) => text.slice(start, places.at(at)));
    const divided = await this.tokenizer.idsOf(stretches.join(divider.text), by);
    // For each divider token in order, whether it was put in here or is the prompt's own.
    const inserted = stretches.flatMap((stretch, at) =>
      stretch
        .split(divider.text)
        .map((_, own) => own === 0 && at > 0)
        .slice(at === 0 ? 1 : 0),
    );
    const kept: number[] = [];
    const counts: number[] = [];
    for (const id of divided) {
      if (id === divider.id && inserted.shift()) counts.push(kept.length);
      else kept.push(id);
    }
    return counts.length === places.length && isDeepStrictEqual(kept, ids) ? counts : undefined;
  }
}
