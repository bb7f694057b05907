import { z } from 'zod';
import { parseAs } from '../../checkpoint/checkpoint-files';
import { decoderShapeOf } from '../../checkpoint/decoder-shape';
import { count, pixelSettings, side } from '../../images/preprocessor';
import { tileRuns, type Family } from '../family';
import { internVlPatches } from './tiles';
import { internVitGraph, type InternVitShape } from './tower';

const configSchema = z.object({
  llm_config: z.looseObject({}).optional(),
  text_config: z.looseObject({}).optional(),
  tie_word_embeddings: z.boolean().nullish(),
  max_dynamic_patch: count.optional(),
  min_dynamic_patch: count.optional(),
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

const preprocessorSchema = pixelSettings({ mean: [0.485, 0.456, 0.406], deviation: [0.229, 0.224, 0.225] });
const tilingSchema = z.object({ min_patches: count.default(1), max_patches: count.default(12) });

/** InternVL 2 to 3.5, in the authors' layout and in that of transformers. */
export const internVl: Family = {
  title: 'InternVL',
  modelTypes: ['internvl_chat', 'internvl'],
  classes: /^InternVL/,
  read(file, preprocessor) {
    const { vision_config: vision, ...config } = parseAs(configSchema, file, 'config.json');
    const decoder = decoderShapeOf(config.llm_config ?? config.text_config);
    const native = !config.llm_config;
    // The authors' code never reads the preprocessor config that their checkpoints carry.
    const own = native
      ? preprocessor
      : { min_patches: config.min_dynamic_patch, max_patches: config.max_dynamic_patch };
    const tiling = parseAs(tilingSchema, own, 'preprocessor_config.json');
    const shape: InternVitShape = {
      ...parseAs(preprocessorSchema, own, 'preprocessor_config.json'),
      width: vision.hidden_size,
      layers: vision.num_hidden_layers,
      heads: vision.num_attention_heads,
      mlpWidth: vision.intermediate_size,
      patchSize: vision.patch_size,
      merge: 1 / config.downsample_ratio,
      tileSize: config.force_image_size ?? vision.image_size,
      thumbnail: config.use_thumbnail,
      epsilon: vision.layer_norm_eps,
    };
    return {
      // transformers 5 keeps this at the top level, where it is true unless it says otherwise.
      decoder: { ...decoder, tiedHead: decoder.tiedHead || (config.tie_word_embeddings ?? native) },
      vision: {
        brackets: ['<img>', '</img>'],
        takesPublishedSizes: true,
        describe: ({ maxTiles = tiling.max_patches }) =>
          `Up to ${maxTiles} tiles of ${shape.tileSize} px${shape.thumbnail ? ' and a thumbnail' : ''}`,
        patches: (image, { maxTiles = tiling.max_patches }) =>
          internVlPatches(image, shape, Math.min(tiling.min_patches, maxTiles), maxTiles),
        graph: (weights, options) => internVitGraph(weights, shape, decoder.width, options),
        runs: (patches, options) => tileRuns(patches, shape, options),
      },
    };
  },
};
