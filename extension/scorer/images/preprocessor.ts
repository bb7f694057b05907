import { z } from 'zod';
import { folderWith, preprocessorFiles, readJson, type Checkpoint } from '../checkpoint/checkpoint-files';
import type { Filter } from './raster';

export interface Normalisation {
  mean: number[];
  deviation: number[];
}

/** What every image processor of transformers is told. */
export interface PixelSettings extends Normalisation {
  filter: Filter;
}

export const count = z.number().int().positive();
export const side = z.union([count, z.tuple([count, count]).transform(([height]) => height)]);

const channels = z.union([z.array(z.number()).length(3), z.number().transform((all) => [all, all, all])]);

/** By Pillow's numbers. */
const filters = { 1: 'lanczos', 2: 'bilinear', 3: 'bicubic' } as const;

/** Takes the defaults of the model's processor class. */
export function pixelSettings(defaults: Normalisation & { filter?: Filter }): z.ZodType<PixelSettings> {
  return z
    .object({
      image_mean: channels.nullish(),
      image_std: channels.nullish(),
      resample: z
        .literal([1, 2, 3], 'only Lanczos (1), bilinear (2) and bicubic (3) are supported')
        .nullish(),
      rescale_factor: z.number().positive().nullish(),
      do_rescale: z.boolean().nullish(),
      do_normalize: z.boolean().nullish(),
      do_resize: z.literal(true, 'images must be resized').nullish(),
    })
    .transform((file) => {
      // The towers divide bytes by 255, so any other factor goes into the mean and the deviation.
      const factor = file.do_rescale === false ? 255 : 255 * (file.rescale_factor ?? 1 / 255);
      const plain = file.do_normalize === false;
      return {
        mean: (file.image_mean ?? defaults.mean).map((value) => (plain ? 0 : value) / factor),
        deviation: (file.image_std ?? defaults.deviation).map((value) => (plain ? 1 : value) / factor),
        filter: file.resample ? filters[file.resample] : (defaults.filter ?? 'bicubic'),
      };
    });
}

/** transformers 5 saves the image processor's settings inside the processor's, and reads them there first. */
export function readPreprocessor(checkpoint: Checkpoint): object | undefined {
  const [own, nested] = preprocessorFiles;
  const settings = z.looseObject({});
  const readFrom = (folder: string): object | undefined =>
    readJson(folder, nested, z.object({ image_processor: settings.optional() }))?.image_processor ??
    readJson(folder, own, settings);
  return (
    readFrom(folderWith(checkpoint, preprocessorFiles)) ?? readFrom(checkpoint.base ?? checkpoint.folder)
  );
}
