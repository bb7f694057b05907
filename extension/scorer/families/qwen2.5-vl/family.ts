import { z } from 'zod';
import { parseAs } from '../../checkpoint/checkpoint-files';
import { decoderShapeOf, ropeSectionsOf } from '../../checkpoint/decoder-shape';
import { count } from '../../images/preprocessor';
import type { Family } from '../family';
import { qwenTowerShape, qwenVision } from '../qwen-images';
import { qwenVitGraph, type QwenVitShape } from './tower';
import { windowFeeds } from './windows';

/** Older configs leave out what equals these defaults of transformers. */
const configSchema = z.looseObject({
  text_config: z.looseObject({}).optional(),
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

export const qwen25Vl: Family = {
  title: 'Qwen2.5-VL',
  modelTypes: ['qwen2_5_vl'],
  classes: /^Qwen2_5_VL/,
  read(file, preprocessor) {
    const { vision_config: vision, ...config } = parseAs(configSchema, file, 'config.json');
    const text = { ...config, ...config.text_config, model_type: 'qwen2' };
    const decoder = decoderShapeOf(text);
    const sections = ropeSectionsOf(text) ?? [16, 24, 24];
    const shape: QwenVitShape = {
      ...qwenTowerShape(vision, preprocessor),
      window: vision.window_size / vision.patch_size,
      fullAttentionLayers: vision.fullatt_block_indexes,
    };
    return {
      decoder: {
        ...decoder,
        tiedHead: decoder.tiedHead || config.tie_word_embeddings === true,
        axes: sections.flatMap((length, axis) => Array<number>(length).fill(axis)),
      },
      vision: {
        ...qwenVision(shape, (grid) => windowFeeds(grid, shape)),
        takesPublishedSizes: true,
        graph: (weights, options) => qwenVitGraph(weights, shape, decoder.width, options),
      },
    };
  },
};
