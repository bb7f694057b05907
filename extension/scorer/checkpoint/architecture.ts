import { z } from 'zod';
import { UserError } from '../../domain/errors';
import { parseAs, readJson } from './checkpoint-files';
import { decoderShapeOf, type DecoderShape } from './decoder-shape';

export interface Normalisation {
  mean: number[];
  deviation: number[];
}

interface TowerShape extends Normalisation {
  width: number;
  layers: number;
  heads: number;
  mlpWidth: number;
  patchSize: number;
  /** A square of this many patches a side becomes one token. */
  merge: number;
}

export interface InternVitShape extends TowerShape {
  kind: 'intern-vit';
  tileSize: number;
  thumbnail: boolean;
  epsilon: number;
}

export interface QwenVitShape extends TowerShape {
  kind: 'qwen-vit';
  frames: number;
  /** Patches along a window's side. */
  window: number;
  fullAttentionLayers: number[];
}

export interface Architecture {
  name: string;
  decoder: DecoderShape;
  tower?: InternVitShape | QwenVitShape;
}

const count = z.number().int().positive();
const side = z.union([count, z.tuple([count, count]).transform(([height]) => height)]);
const section = z.record(z.string(), z.unknown());
const triple = z.array(z.number()).length(3);

const configSchema = z.looseObject({
  architectures: z.array(z.string()).nullish(),
  model_type: z.string().optional(),
  llm_config: section.optional(),
  text_config: section.optional(),
  quantization_config: z.null({ error: 'quantised checkpoints are not supported' }).optional(),
});

const internVlSchema = z.object({
  downsample_ratio: z.literal([0.5, 0.25, 1]).default(0.5),
  force_image_size: count.nullish(),
  use_thumbnail: z.boolean().default(true),
  select_layer: z.literal(-1, 'only the last layer (-1) is supported').optional(),
  vision_feature_layer: z.literal(-1, 'only the last layer (-1) is supported').optional(),
  ps_version: z.literal('v2', 'only v2 is supported').optional(),
  pad2square: z.literal(false, 'padding to a square is not supported').optional(),
  vision_config: z.object({
    hidden_size: count,
    num_hidden_layers: count,
    num_attention_heads: count,
    intermediate_size: count,
    patch_size: side,
    image_size: side,
    layer_norm_eps: z.number().default(1e-6),
    hidden_act: z.literal('gelu').optional(),
    norm_type: z.literal('layer_norm', 'the RMS-norm tower (InternViT-6B) is not supported').optional(),
    qk_normalization: z.literal(false, 'QK normalisation (InternViT-6B) is not supported').optional(),
    use_qk_norm: z.literal(false, 'QK normalisation (InternViT-6B) is not supported').optional(),
    use_mean_pooling: z.literal(true).optional(),
  }),
});

/** Older configs leave out what equals these defaults of transformers. */
const qwenVlSchema = z.object({
  vision_config: z.object({
    depth: count.default(32),
    hidden_size: count,
    intermediate_size: count.default(3420),
    num_heads: count.default(16),
    patch_size: count.default(14),
    spatial_merge_size: count.default(2),
    temporal_patch_size: count.default(2),
    window_size: count.default(112),
    fullatt_block_indexes: z.array(z.number()).default([7, 15, 23, 31]),
    hidden_act: z.literal('silu').optional(),
  }),
});

const qwenPreprocessorSchema = z.object({
  image_mean: triple.default([0.48145466, 0.4578275, 0.40821073]),
  image_std: triple.default([0.26862954, 0.26130258, 0.27577711]),
});

function internVitOf(config: unknown): InternVitShape {
  const { vision_config: vision, ...model } = parseAs(internVlSchema, config, 'config.json');
  return {
    kind: 'intern-vit',
    width: vision.hidden_size,
    layers: vision.num_hidden_layers,
    heads: vision.num_attention_heads,
    mlpWidth: vision.intermediate_size,
    patchSize: vision.patch_size,
    merge: 1 / model.downsample_ratio,
    tileSize: model.force_image_size ?? vision.image_size,
    thumbnail: model.use_thumbnail,
    epsilon: vision.layer_norm_eps,
    mean: [0.485, 0.456, 0.406],
    deviation: [0.229, 0.224, 0.225],
  };
}

function qwenVitOf(config: unknown, folder: string): QwenVitShape {
  const vision = parseAs(qwenVlSchema, config, 'config.json').vision_config;
  const preprocessor =
    readJson(folder, 'preprocessor_config.json', qwenPreprocessorSchema) ?? qwenPreprocessorSchema.parse({});
  return {
    kind: 'qwen-vit',
    width: vision.hidden_size,
    layers: vision.depth,
    heads: vision.num_heads,
    mlpWidth: vision.intermediate_size,
    patchSize: vision.patch_size,
    merge: vision.spatial_merge_size,
    frames: vision.temporal_patch_size,
    window: vision.window_size / vision.patch_size,
    fullAttentionLayers: vision.fullatt_block_indexes,
    mean: preprocessor.image_mean,
    deviation: preprocessor.image_std,
  };
}

export function readArchitecture(folder: string): Architecture {
  const config = readJson(folder, 'config.json', configSchema);
  if (!config) throw new UserError(`${folder} is not a checkpoint: it has no config.json.`);
  const name = config.architectures?.[0] ?? config.model_type ?? 'unnamed';
  switch (name) {
    case 'InternVLChatModel':
    case 'InternVLForConditionalGeneration':
      return {
        name,
        decoder: decoderShapeOf(config.llm_config ?? config.text_config),
        tower: internVitOf(config),
      };
    case 'Qwen2_5_VLForConditionalGeneration':
      return {
        name,
        decoder: decoderShapeOf({ ...config, ...config.text_config, model_type: 'qwen2' }),
        tower: qwenVitOf(config, folder),
      };
    case 'Qwen2ForCausalLM':
    case 'Qwen2ForProcessRewardModel':
    case 'LlamaForCausalLM':
    case 'InternLM2ForCausalLM':
      return { name, decoder: decoderShapeOf(config) };
    default:
      throw new UserError(
        `The architecture ${name} is not supported. PRM Lens runs InternVL, Qwen2.5-VL, and text models on Qwen2, Llama or InternLM2.`,
      );
  }
}
