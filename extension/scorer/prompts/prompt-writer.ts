import { Tokenizer } from '@huggingface/tokenizers';
import { LRUCache } from 'lru-cache';
import { UserError } from '../../domain/errors';
import { folderWith, vocabularyFiles } from '../checkpoint/checkpoint-files';
import type { Model } from '../model';
import type { Prompt } from '../passes/token-trie';
import { promptPieces, type Piece } from './prompt-pieces';
import type { Protocol } from './protocol';
import { readTokenizerRecipe } from './tokenizer-files';
import type { TokenizerRecipe } from './tokenizer-recipe';

/** Text, an item of the prompt, the place of a read, or a place that no token may span. */
type Part = string | number | typeof read | typeof cut;

const read = Symbol('read');
const cut = Symbol('cut');

/** Turns a question and its steps into the tokens that a protocol asks for. */
export class PromptWriter {
  private readonly recipe: TokenizerRecipe;
  /** It knows no control token, so no text can turn into one. */
  private readonly tokenizer: Tokenizer;
  private readonly controlIds: Map<string, number>;
  private readonly controlPattern: RegExp;
  private readonly protocol: Protocol;
  private readonly brackets: number[];
  private readonly recentRuns = new LRUCache<string, number[]>({
    max: 256,
    memoMethod: (text) => this.tokenizer.encode(this.recipe.prepare?.(text) ?? text).ids,
  });

  constructor({ folder, base, architecture, protocol }: Model) {
    this.protocol = protocol;
    this.recipe = readTokenizerRecipe(folderWith({ folder, base }, vocabularyFiles));
    const { addedTokens, model, normalizer = null, pre_tokenizer = null } = this.recipe;
    const brackets = architecture.vision?.brackets ?? [];
    const needed = [...protocol.controlTokens, ...brackets];
    const controls = addedTokens.filter(({ special, content }) => special || needed.includes(content));
    this.controlIds = new Map(controls.map(({ content, id }) => [content, id]));
    const missing = needed.find((token) => !this.controlIds.has(token));
    if (missing) {
      throw new UserError(
        `The protocol "${protocol.name}" needs the token ${missing}, which this checkpoint's tokenizer lacks. Choose another protocol, or write a protocol file.`,
      );
    }
    const added_tokens = addedTokens.filter(({ content }) => !this.controlIds.has(content));
    this.tokenizer = new Tokenizer(
      { model, normalizer, pre_tokenizer, added_tokens, post_processor: null, decoder: null },
      {},
    );
    this.brackets = brackets.map((token) => this.idOf(token));
    const escaped = [...this.controlIds.keys()]
      .sort((a, b) => b.length - a.length)
      .map((token) => token.replace(/[^\w]/g, '\\$&'));
    this.controlPattern = new RegExp(`(${escaped.join('|') || '(?!)'})`);
  }

  /** The vocabulary entries or the classes that the head reads. */
  labelIds(): number[] {
    const { head, labels } = this.protocol;
    return Object.keys(labels).map((label) => (head === 'classifier' ? Number(label) : this.idOf(label)));
  }

  /** `images` are the items that stand for the pictures. */
  write(question: string, steps: string[], images: number[]): Prompt[] {
    const { protocol, recipe, brackets } = this;
    const first =
      recipe.opening && !protocol.opening.startsWith(recipe.opening) ? [this.idOf(recipe.opening)] : [];
    const partsOf = (piece: Piece): Part[] => {
      if ('image' in piece) return [brackets[0], images[piece.image], brackets[1]];
      if ('read' in piece) return [read];
      const parts = 'text' in piece ? [piece.text] : this.templateParts(piece.template);
      return protocol.tokenizeApart ? [...parts, cut] : parts;
    };
    return promptPieces(protocol, question, steps, images.length).map((pieces) => {
      const { items, reads } = this.tokenize([...first, ...pieces.flatMap(partsOf)]);
      // Nothing after the last read can change a score.
      return { items: items.slice(0, reads[reads.length - 1] + 1), reads };
    });
  }

  /** For text that the model's processor writes, where control tokens count. */
  templateIds(template: string): number[] {
    return this.tokenize(this.templateParts(template)).items;
  }

  /** A label is a vocabulary entry, or text such as " +" that is one token. */
  private idOf(token: string): number {
    const id = this.controlIds.get(token) ?? this.tokenizer.token_to_id(token);
    const ids = id === undefined ? this.tokenizer.encode(token).ids : [id];
    if (ids.length === 1) return ids[0];
    throw new UserError(
      `The protocol "${this.protocol.name}" reads "${token}", which is not in the vocabulary as one token.`,
    );
  }

  private templateParts(template: string): Part[] {
    return template.split(this.controlPattern).map((part, at) => (at % 2 === 0 ? part : this.idOf(part)));
  }

  /** Text is cut only at control tokens, as the models' own tokenizers cut it. */
  private tokenize(parts: Part[]): Prompt {
    const items: number[] = [];
    const reads: number[] = [];
    let run = '';
    let readsInRun: number[] = [];
    for (const part of [...parts, cut] satisfies Part[]) {
      if (typeof part === 'string') run += part;
      else if (part === read) readsInRun.push(run.length);
      else {
        const ids = this.recentRuns.memo(run);
        for (const length of readsInRun) {
          const before = this.recentRuns.memo(run.slice(0, length));
          if (before.some((id, at) => id !== ids[at])) {
            throw new UserError(`The {read} of the protocol "${this.protocol.name}" falls inside a token.`);
          }
          reads.push(items.length + before.length - 1);
        }
        for (const id of ids) items.push(id);
        if (part !== cut) items.push(part);
        [run, readsInRun] = ['', []];
      }
    }
    return { items, reads };
  }
}
