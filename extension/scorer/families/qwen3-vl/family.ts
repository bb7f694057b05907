import { z } from 'zod';
import { parseAs } from '../../checkpoint/checkpoint-files';
import { decoderShapeOf, ropeSectionsOf } from '../../checkpoint/decoder-shape';
import { count } from '../../images/preprocessor';
import type { Family } from '../family';
import { qwenTowerShape, qwenVision } from '../qwen-images';
import { positionFeeds } from './positions';
import { qwen3VitGraph, type Qwen3VitShape } from './tower';

/** The defaults are those of transformers. */
const configSchema = z.object({
  tie_word_embeddings: z.boolean().nullish(),
  text_config: z.looseObject({}),
  vision_config: z.object({
    depth: count.default(27),
    hidden_size: count.default(1152),
    intermediate_size: count.default(4304),
    num_heads: count.default(16),
    patch_size: count.default(16),
    spatial_merge_size: count.default(2),
    temporal_patch_size: count.default(2),
    num_position_embeddings: count.default(2304),
    deepstack_visual_indexes: z.array(z.number()).default([8, 16, 24]),
    hidden_act: z.enum(['gelu', 'gelu_pytorch_tanh']).default('gelu_pytorch_tanh'),
  }),
});

export const qwen3Vl: Family = {
  title: 'Qwen3-VL',
  modelTypes: ['qwen3_vl'],
  classes: /^Qwen3VLFor/,
  read(file, preprocessor) {
    const { vision_config: vision, ...config } = parseAs(configSchema, file, 'config.json');
    const text = { rope_theta: 500000, ...config.text_config, model_type: 'qwen3' };
    const decoder = decoderShapeOf(text);
    const sections = ropeSectionsOf(text) ?? [24, 20, 20];
    const shape: Qwen3VitShape = {
      ...qwenTowerShape(vision, preprocessor),
      gelu: vision.hidden_act,
      positions: vision.num_position_embeddings,
      deepStackLayers: vision.deepstack_visual_indexes
        .filter((layer) => layer < vision.depth)
        .slice(0, decoder.layers),
    };
    return {
      decoder: {
        ...decoder,
        tiedHead: decoder.tiedHead || config.tie_word_embeddings === true,
        // Time, row and column take turns, and time takes what is left over.
        axes: decoder.frequencies.map((_, pair) => (pair < 3 * sections[pair % 3] ? pair % 3 : 0)),
        imageLayers: shape.deepStackLayers.length,
      },
      vision: {
        ...qwenVision(shape, (grid) => positionFeeds(grid, shape)),
        takesPublishedSizes: false,
        graph: (weights, options) => qwen3VitGraph(weights, shape, decoder.width, options),
      },
    };
  },
};
