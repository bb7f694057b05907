import { z } from 'zod';
import { UserError } from '../../domain/errors';
import { formatCount } from '../../domain/wording';
import { parseAs } from '../checkpoint/checkpoint-files';
import { rotaryFrequencies } from '../checkpoint/decoder-shape';
import { range } from '../checkpoint/matrix';
import type { Feeds } from '../graphs/graph';
import { blockOrder, cutPatches, type Cell, type Patches, type TokenGrid } from '../images/patches';
import { count, pixelSettings, type PixelSettings } from '../images/preprocessor';
import { resize, type Raster } from '../images/raster';
import { RotaryTable } from '../passes/rotary-table';
import type { ImageRecipe } from '../prompts/protocol';
import type { TowerRun, TowerShape, Vision } from './family';

/** What Qwen's towers share: an image keeps its aspect, and is one sequence of patches. */
export interface QwenTowerShape extends TowerShape {
  frames: number;
  minPixels: number;
  maxPixels: number;
}

const settingsSchema = pixelSettings({
  mean: [0.48145466, 0.4578275, 0.40821073],
  deviation: [0.26862954, 0.26130258, 0.27577711],
});

const limitsSchema = z.object({
  min_pixels: count.nullish(),
  max_pixels: count.nullish(),
  size: z.object({ shortest_edge: count.nullish(), longest_edge: count.nullish() }).nullish(),
});

type VisionConfig = Record<
  | 'hidden_size'
  | 'depth'
  | 'num_heads'
  | 'intermediate_size'
  | 'patch_size'
  | 'spatial_merge_size'
  | 'temporal_patch_size',
  number
>;

export function qwenTowerShape(vision: VisionConfig, preprocessor: unknown): QwenTowerShape {
  const limits = parseAs(limitsSchema, preprocessor, 'preprocessor_config.json');
  return {
    ...parseAs(settingsSchema, preprocessor, 'preprocessor_config.json'),
    width: vision.hidden_size,
    layers: vision.depth,
    heads: vision.num_heads,
    mlpWidth: vision.intermediate_size,
    patchSize: vision.patch_size,
    merge: vision.spatial_merge_size,
    frames: vision.temporal_patch_size,
    // Despite their names, these edges are areas.
    minPixels: limits.min_pixels ?? limits.size?.shortest_edge ?? 4 * 784,
    maxPixels: limits.max_pixels ?? limits.size?.longest_edge ?? 1280 * 784,
  };
}

/** Python's `round`. */
function roundHalfToEven(value: number): number {
  const rounded = Math.round(value);
  return rounded - value === 0.5 && rounded % 2 === 1 ? rounded - 1 : rounded;
}

function qwenGrid({ width, height }: Raster, unit: number, [minPixels, maxPixels]: number[]): number[] {
  if (Math.max(width, height) > 200 * Math.min(width, height)) {
    throw new UserError(
      `An image of ${width} × ${height} is too narrow for Qwen's processor, whose limit is 200 to 1.`,
    );
  }
  const sides = [height, width];
  const nearest = sides.map((side) => roundHalfToEven(side / unit));
  const area = nearest[0] * nearest[1] * unit * unit;
  if (area > maxPixels) {
    const shrink = Math.sqrt((width * height) / maxPixels);
    return sides.map((side) => Math.max(1, Math.floor(side / shrink / unit)));
  }
  const growth = Math.sqrt(minPixels / (width * height));
  return area < minPixels ? sides.map((side) => Math.ceil((side * growth) / unit)) : nearest;
}

/** Resizes an image to a whole number of tokens each way, between two areas. */
export function resizeForQwen(
  image: Raster,
  unit: number,
  limits: number[],
  { resizeTwice }: ImageRecipe,
  filter?: PixelSettings['filter'],
): Raster {
  const toLimits = (source: Raster, areas: number[]): Raster => {
    const [rows, columns] = qwenGrid(source, unit, areas);
    return resize(source, columns * unit, rows * unit, filter);
  };
  // These are the limits of qwen_vl_utils, which leave most images near their own size.
  return toLimits(resizeTwice ? toLimits(image, [4 * unit ** 2, 16384 * unit ** 2]) : image, limits);
}

/** The row and column of each patch, block by block. */
export function cellsOf({ rows, columns }: TokenGrid, { merge }: TowerShape): Cell[] {
  return blockOrder(rows * merge, columns * merge, merge);
}

/** `ownFeeds` gives the tower's inputs other than the patches and their rotary angles. */
export function qwenVision(
  shape: QwenTowerShape,
  ownFeeds: (grid: TokenGrid) => Feeds,
): Pick<Vision, 'brackets' | 'describe' | 'patches' | 'runs'> {
  const { patchSize, frames } = shape;
  const unit = patchSize * shape.merge;
  const limitsOf = ({ minPixels, maxPixels }: ImageRecipe): number[] => {
    const most = maxPixels ?? Math.max(shape.maxPixels, minPixels ?? 0);
    return [minPixels ?? Math.min(shape.minPixels, most), most];
  };
  const pairs = shape.width / shape.heads / 4;
  const frequencies = rotaryFrequencies(10000, pairs);
  const rotary = new RotaryTable(
    [...frequencies, ...frequencies],
    range(2 * pairs).map((pair) => Math.floor(pair / pairs)),
  );
  return {
    brackets: ['<|vision_start|>', '<|vision_end|>'],
    describe: (recipe) => `Resized to between ${limitsOf(recipe).map(formatCount).join(' and ')} pixels`,
    patches(image, recipe): Patches {
      const resized = resizeForQwen(image, unit, limitsOf(recipe), recipe, shape.filter);
      const grid = { rows: resized.height / unit, columns: resized.width / unit };
      const corners = cellsOf(grid, shape).map(([y, x]): Cell => [y * patchSize, x * patchSize]);
      return { ...grid, bytes: cutPatches(resized, corners, patchSize, frames) };
    },
    runs(image): TowerRun[] {
      const cells = cellsOf(image, shape);
      const { cosines, sines } = rotary.anglesAt([cells.map(([y]) => y), cells.map(([, x]) => x)]);
      const feeds: Feeds = {
        patches: [image.bytes, cells.length, image.bytes.length / cells.length],
        cosines: [cosines, cells.length, 2 * pairs],
        sines: [sines, cells.length, 2 * pairs],
        ...ownFeeds(image),
      };
      return [{ feeds, largestTensor: cells.length * Math.max(cells.length, shape.mlpWidth) }];
    },
  };
}
