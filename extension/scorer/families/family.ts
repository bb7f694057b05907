import type { DecoderShape } from '../checkpoint/decoder-shape';
import { range, type Weights } from '../checkpoint/matrix';
import type { Feeds, Graph, GraphOptions } from '../graphs/graph';
import type { Patches } from '../images/patches';
import type { PixelSettings } from '../images/preprocessor';
import type { Raster } from '../images/raster';
import type { ImageRecipe } from '../prompts/protocol';

export interface TowerShape extends PixelSettings {
  width: number;
  layers: number;
  heads: number;
  mlpWidth: number;
  patchSize: number;
  /** A square of this many patches a side becomes one token. */
  merge: number;
}

export interface TowerRun {
  feeds: Feeds;
  /** In floats. Some devices cannot bind a large tensor. */
  largestTensor: number;
}

/** How a model sees: from an image's pixels to the decoder's embeddings. */
export interface Vision {
  /** The control tokens before and after an image. */
  brackets: [string, string];
  /** Whether the published protocols' ways with images were meant for this family. If not, its own apply. */
  takesPublishedSizes: boolean;
  describe: (recipe: ImageRecipe) => string;
  patches: (image: Raster, recipe: ImageRecipe) => Patches;
  /** Gives [tokens, width], and after it the same again for each of the decoder's `imageLayers`. */
  graph: (weights: Weights, options: GraphOptions) => Graph;
  /** The graph's inputs for an image. The results are put end to end. */
  runs: (patches: Patches, options: GraphOptions) => TowerRun[];
}

/** All that is particular to one family of models. */
export interface Family {
  title: string;
  /** The values of `model_type` in config.json. */
  modelTypes: string[];
  /** The class names, for a config.json that has no `model_type`. */
  classes: RegExp;
  /** Takes config.json and the image processor's settings. */
  read: (config: object, preprocessor: object) => { decoder: DecoderShape; vision?: Vision };
}

/** For a tower that reads each tile on its own. */
export function tileRuns(
  { bytes, rows: tiles }: Patches,
  { patchSize, heads }: TowerShape,
  { fusedAttention }: GraphOptions,
): TowerRun[] {
  // Plain attention holds 67 MB of logits for each tile, and two tiles are just over what every GPU can bind.
  const atOnce = fusedAttention ? 16 : 1;
  const [tileBytes, patchValues] = [bytes.length / tiles, 3 * patchSize ** 2];
  return range(Math.ceil(tiles / atOnce)).map((run) => {
    const own = bytes.subarray(run * atOnce * tileBytes, (run + 1) * atOnce * tileBytes);
    return {
      feeds: { patches: [own, own.length / patchValues, patchValues] },
      largestTensor: heads * (tileBytes / patchValues + 1) ** 2,
    };
  });
}
