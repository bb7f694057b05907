import { z } from 'zod';
import { UserError } from '../../../domain/errors';
import { parseAs } from '../../checkpoint/checkpoint-files';
import { decoderShapeOf } from '../../checkpoint/decoder-shape';
import { count, pixelSettings } from '../../images/preprocessor';
import { tileRuns, type Family } from '../family';
import { describeTiles, idefics3Patches, imageBracket } from './tiles';
import { siglipGraph, type SiglipShape } from './tower';

/** The defaults are those of transformers, here and below. */
const configSchema = z.object({
  scale_factor: count.default(2),
  tie_word_embeddings: z.boolean().default(false),
  text_config: z.looseObject({}),
  vision_config: z.object({
    hidden_size: count.default(1152),
    intermediate_size: count.default(3072),
    num_hidden_layers: count.default(12),
    num_attention_heads: count.default(16),
    image_size: count.default(224),
    patch_size: count.default(32),
    layer_norm_eps: z.number().default(1e-6),
    hidden_act: z.enum(['gelu', 'gelu_pytorch_tanh']).default('gelu_pytorch_tanh'),
  }),
});

const llamaDefaults = {
  model_type: 'llama',
  num_attention_heads: 32,
  num_hidden_layers: 32,
  hidden_size: 4096,
};

const settingsSchema = pixelSettings({
  mean: [0.5, 0.5, 0.5],
  deviation: [0.5, 0.5, 0.5],
  filter: 'lanczos',
});

const tilingSchema = z.object({
  do_image_splitting: z.boolean().default(true),
  size: z.object({ longest_edge: count }).default({ longest_edge: 4 * 364 }),
  max_image_size: z.object({ longest_edge: count }).default({ longest_edge: 364 }),
});

/** SmolVLM, SmolVLM2 and Idefics3: SigLIP on tiles, a pixel shuffle, and Llama. */
export const idefics3: Family = {
  title: 'SmolVLM (Idefics3)',
  modelTypes: ['idefics3', 'smolvlm'],
  classes: /^(Idefics3|SmolVLM)For/,
  read(file, preprocessor) {
    const { vision_config: vision, ...config } = parseAs(configSchema, file, 'config.json');
    const decoder = decoderShapeOf({ ...llamaDefaults, ...config.text_config });
    const tiling = parseAs(tilingSchema, preprocessor, 'preprocessor_config.json');
    const tileSize = vision.image_size;
    if (Object.keys(preprocessor).length > 0 && tiling.max_image_size.longest_edge !== tileSize) {
      throw new UserError(
        `preprocessor_config.json cuts tiles of ${tiling.max_image_size.longest_edge} px, but the tower in config.json takes ${tileSize} px.`,
      );
    }
    const shape: SiglipShape = {
      ...parseAs(settingsSchema, preprocessor, 'preprocessor_config.json'),
      width: vision.hidden_size,
      layers: vision.num_hidden_layers,
      heads: vision.num_attention_heads,
      mlpWidth: vision.intermediate_size,
      patchSize: vision.patch_size,
      merge: config.scale_factor,
      epsilon: vision.layer_norm_eps,
      gelu: vision.hidden_act,
      tileSize,
      longestEdge: tiling.size.longest_edge,
      splits: tiling.do_image_splitting,
    };
    return {
      decoder: { ...decoder, tiedHead: decoder.tiedHead || config.tie_word_embeddings },
      vision: {
        brackets: [imageBracket, imageBracket],
        takesPublishedSizes: false,
        describe: ({ maxTiles }) => describeTiles(shape, maxTiles),
        patches: (image, { maxTiles }) => idefics3Patches(image, shape, maxTiles),
        graph: (weights, options) => siglipGraph(weights, shape, decoder.width, options),
        runs: (patches, options) => tileRuns(patches, shape, options),
      },
    };
  },
};
