import { z } from 'zod';
import { UserError } from '../../domain/errors';
import { parseAs } from './checkpoint-files';
import { range } from './matrix';

export interface DecoderShape {
  /** Which names the weights have. Qwen2 and Qwen3 use Llama's. */
  layout: 'llama' | 'internlm2';
  width: number;
  layers: number;
  heads: number;
  keyHeads: number;
  headSize: number;
  mlpWidth: number;
  epsilon: number;
  tiedHead: boolean;
  maxPositions: number;
  /** Radians for each position, one for each pair of a head's channels. */
  frequencies: number[];
  /** Whether each head's queries and keys are normalised before the rotation, as in Qwen3. */
  headNorms: boolean;
  /** Multimodal rotary positions: whether each frequency follows time (0), the row (1) or the column (2). */
  axes?: number[];
  /** After each of this many first layers, further features of the tower are added at the image tokens. */
  imageLayers: number;
}

const count = z.number().int().positive();

const ropeSchema = z.object({
  type: z.string().optional(),
  rope_type: z.string().optional(),
  rope_theta: z.number().optional(),
  factor: z.number().default(1),
  low_freq_factor: z.number().default(1),
  high_freq_factor: z.number().default(4),
  original_max_position_embeddings: z.number().default(8192),
  mrope_section: z.array(count).length(3).optional(),
  partial_rotary_factor: z.literal(1, 'a partial rotation is not supported').nullish(),
});

const nameSchema = z.object({
  architectures: z.array(z.string()).nullish(),
  model_type: z.string().default(''),
});

const decoderSchema = z.object({
  hidden_size: count,
  num_hidden_layers: count,
  num_attention_heads: count,
  num_key_value_heads: count.nullish(),
  head_dim: count.nullish(),
  intermediate_size: count,
  rms_norm_eps: z.number().default(1e-6),
  tie_word_embeddings: z.boolean().default(false),
  max_position_embeddings: count.default(32768),
  rope_theta: z.number().default(10000),
  rope_scaling: ropeSchema.nullish(),
  rope_parameters: ropeSchema.nullish(),
  hidden_act: z.literal('silu', 'only silu is supported').optional(),
  use_sliding_window: z.literal(false, 'sliding-window attention is not supported').optional(),
});

/** Rounded as PyTorch rounds them: at position 8,000 the last bit is already 0.0005 radians. */
export function rotaryFrequencies(theta: number, pairs: number): number[] {
  return range(pairs).map((pair) => Math.fround(1 / Math.fround(theta ** Math.fround(pair / pairs))));
}

function scaled(frequency: number, rope: z.infer<typeof ropeSchema>): number {
  const type = rope.rope_type ?? rope.type ?? 'default';
  switch (type) {
    // Dynamic scaling begins beyond max_position_embeddings, and longer prompts are refused.
    case 'dynamic':
    case 'default':
    case 'mrope':
      return frequency;
    case 'linear':
      return frequency / rope.factor;
    case 'llama3': {
      const turns = (rope.original_max_position_embeddings * frequency) / (2 * Math.PI);
      const kept = (turns - rope.low_freq_factor) / (rope.high_freq_factor - rope.low_freq_factor);
      const share = Math.min(1, Math.max(0, kept));
      return frequency * (share + (1 - share) / rope.factor);
    }
    default:
      throw new UserError(`The rotary scaling "${type}" in config.json is not supported.`);
  }
}

function ropeOf(section: unknown): z.infer<typeof ropeSchema> {
  const config = parseAs(decoderSchema, section, 'config.json');
  return config.rope_scaling ?? config.rope_parameters ?? ropeSchema.parse({});
}

/** How many frequencies follow time, the row and the column. */
export function ropeSectionsOf(section: unknown): number[] | undefined {
  return ropeOf(section).mrope_section;
}

export function decoderShapeOf(section: unknown): DecoderShape {
  const { architectures, model_type: type } = parseAs(nameSchema, section, 'config.json');
  const name = architectures?.[0] ?? type;
  const kind = /^(InternLM2|Qwen[23]|Llama)(For|$)/i.exec(type || name)?.[1].toLowerCase();
  if (!kind) {
    throw new UserError(
      `The language model ${name} is not supported here. It must be Qwen2, Qwen3, Llama or InternLM2; others can be scored through a server.`,
    );
  }
  const config = parseAs(decoderSchema, section, 'config.json');
  const rope = ropeOf(section);
  const headSize =
    config.head_dim ?? (kind === 'qwen3' ? 128 : config.hidden_size / config.num_attention_heads);
  return {
    layout: kind === 'internlm2' ? 'internlm2' : 'llama',
    width: config.hidden_size,
    layers: config.num_hidden_layers,
    heads: config.num_attention_heads,
    keyHeads: config.num_key_value_heads ?? config.num_attention_heads,
    headSize,
    mlpWidth: config.intermediate_size,
    epsilon: config.rms_norm_eps,
    tiedHead: config.tie_word_embeddings,
    maxPositions: config.max_position_embeddings,
    frequencies: rotaryFrequencies(rope.rope_theta ?? config.rope_theta, headSize / 2).map((frequency) =>
      Math.fround(scaled(frequency, rope)),
    ),
    headNorms: kind === 'qwen3',
    imageLayers: 0,
  };
}
