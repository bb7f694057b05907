import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { UserError } from '../../domain/errors';
import { readJson, readText } from '../checkpoint/checkpoint-files';
import { readSentencePiece } from './sentencepiece';
import type { AddedToken, TokenizerRecipe } from './tokenizer-recipe';

const addedToken = z.looseObject({ content: z.string(), special: z.boolean().default(false) });

const tokenName = z.union([z.string(), addedToken.transform(({ content }) => content)]).nullish();

const configSchema = z.object({
  tokenizer_class: z.string().nullish(),
  add_bos_token: z.boolean().nullish(),
  bos_token: tokenName,
  eos_token: tokenName,
  added_tokens_decoder: z.record(z.string(), addedToken).default({}),
});

const template = z.object({
  single: z.array(z.object({ SpecialToken: z.object({ id: z.string() }).optional() })).optional(),
});

const tokenizerSchema = z.object({
  model: z.looseObject({}),
  normalizer: z.unknown(),
  pre_tokenizer: z.unknown(),
  post_processor: template.extend({ processors: z.array(template).optional() }).nullish(),
  added_tokens: z.array(addedToken.extend({ id: z.number() })).default([]),
});

const qwenWords = String.raw`(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+`;

function readConfig(folder: string): z.infer<typeof configSchema> {
  return readJson(folder, 'tokenizer_config.json', configSchema) ?? configSchema.parse({});
}

/** Under the names that chat templates use. */
export function readSpecialTokens(folder: string): { bos_token?: string; eos_token?: string } {
  const { bos_token: first, eos_token: last } = readConfig(folder);
  return { bos_token: first ?? undefined, eos_token: last ?? undefined };
}

/** Three files may list added tokens. A later one overrides an earlier one's token of the same id. */
export function readAddedTokens(folder: string, listed: AddedToken[] = []): AddedToken[] {
  const plain = readJson(folder, 'added_tokens.json', z.record(z.string(), z.number())) ?? {};
  const tokens = [
    ...Object.entries(plain).map(([content, id]) => ({ id, content, special: true })),
    ...listed,
    ...Object.entries(readConfig(folder).added_tokens_decoder).map(([id, token]) => ({
      ...token,
      id: Number(id),
    })),
  ];
  return [...new Map(tokens.map((token) => [token.id, token])).values()];
}

const sequenceSchema = z.looseObject({
  pretokenizers: z.array(z.looseObject({ type: z.string(), individual_digits: z.boolean().optional() })),
});

/**
 * transformers 5, and so vLLM and today's trainers, build a GPT2Tokenizer without the file's rule for digits, except
 * for SmolVLM2. Where the rule holds it takes ½ for a digit too, which the JavaScript library's does not.
 */
function withDigitRule(preTokenizer: unknown, folder: string, className?: string | null): unknown {
  const sequence = sequenceSchema.safeParse(preTokenizer).data;
  if (!sequence) return preTokenizer;
  const modelType = readJson(folder, 'config.json', z.looseObject({}))?.model_type;
  const dropped = className?.startsWith('GPT2Tokenizer') && modelType !== 'smolvlm';
  const pretokenizers = sequence.pretokenizers.flatMap((step): object[] => {
    if (step.type !== 'Digits') return [step];
    const pattern = { Regex: step.individual_digits ? '\\p{N}' : '\\p{N}+' };
    return dropped ? [] : [{ type: 'Split', pattern, behavior: 'Isolated', invert: false }];
  });
  return { ...sequence, pretokenizers };
}

export function readTokenizerRecipe(folder: string): TokenizerRecipe {
  const config = readConfig(folder);
  const pieces = join(folder, 'tokenizer.model');
  // InternVL's code asks for the slow tokenizer, which reads the sentencepiece model.
  const slow = config.tokenizer_class?.startsWith('InternLM2') || !existsSync(join(folder, 'tokenizer.json'));
  if (slow && existsSync(pieces)) {
    const opening = config.add_bos_token === false ? undefined : (config.bos_token ?? '<s>');
    return { ...readSentencePiece(readFileSync(pieces), readAddedTokens(folder)), opening };
  }

  const file = readJson(folder, 'tokenizer.json', tokenizerSchema);
  if (file) {
    const steps = file.post_processor?.processors ?? [file.post_processor];
    const opening = steps.find((step) => step?.single)?.single?.[0]?.SpecialToken?.id;
    const pre_tokenizer = withDigitRule(file.pre_tokenizer, folder, config.tokenizer_class);
    return { ...file, pre_tokenizer, addedTokens: readAddedTokens(folder, file.added_tokens), opening };
  }

  const vocab = readJson(folder, 'vocab.json', z.looseObject({}));
  const merges = readText(folder, 'merges.txt')?.split(/\r?\n/);
  if (!vocab || !merges || !(config.tokenizer_class ?? 'Qwen2').startsWith('Qwen2')) {
    throw new UserError(
      `${folder} has no tokenizer. Copy its base model's tokenizer.json or tokenizer.model there, with tokenizer_config.json.`,
    );
  }
  return {
    model: { type: 'BPE', vocab, merges: merges.filter((line) => line && !line.startsWith('#version')) },
    normalizer: { type: 'NFC' },
    pre_tokenizer: {
      type: 'Sequence',
      pretokenizers: [
        { type: 'Split', pattern: { Regex: qwenWords }, behavior: 'Isolated', invert: false },
        { type: 'ByteLevel', add_prefix_space: false, use_regex: false },
      ],
    },
    addedTokens: readAddedTokens(folder),
  };
}
