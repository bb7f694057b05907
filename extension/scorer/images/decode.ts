import sharp from 'sharp';
import { messageOf, UserError } from '../../domain/errors';
import type { ImageRecipe } from '../prompts/protocol';
import { contactSheet, type Raster } from './raster';

export interface DecodedImage extends Raster {
  /** Whether the model will see a colour that transparency hides from the annotator. */
  transparent: boolean;
}

/** Pillow's own limit, past which it takes a file for a decompression bomb. */
const maxPixels = 178_956_970;

/** Pillow's `convert('RGB')` drops alpha and ignores the orientation. The editor shows an image upright, on white. */
async function decode(file: Uint8Array, asShown: boolean): Promise<DecodedImage> {
  try {
    const { data, info } = await sharp(file, {
      ignoreIcc: true,
      autoOrient: asShown,
      failOn: 'error',
      limitInputPixels: maxPixels,
    })
      .toColourspace('srgb')
      .raw()
      .toBuffer({ resolveWithObject: true });
    let leastAlpha = 255;
    for (let from = 0, to = 0; info.channels === 4 && from < data.length; from += 4) {
      const alpha = asShown ? data[from + 3] : 255;
      leastAlpha &= data[from + 3];
      // The store truncates, so the extra half rounds.
      for (let channel = 0; channel < 3; channel++)
        data[to++] = 255.5 - ((255 - data[from + channel]) * alpha) / 255;
    }
    const pixels = new Uint8Array(data.buffer, data.byteOffset, info.width * info.height * 3);
    return { width: info.width, height: info.height, pixels, transparent: !asShown && leastAlpha < 255 };
  } catch (error) {
    throw new UserError(`An image could not be decoded: ${messageOf(error).split('\n')[0]}`);
  }
}

export async function decodePicture(files: Uint8Array[], recipe: ImageRecipe): Promise<DecodedImage> {
  const images = await Promise.all(files.map((file) => decode(file, recipe.imagesAsShown)));
  return {
    ...contactSheet(images, recipe.sheetColumns),
    transparent: images.some(({ transparent }) => transparent),
  };
}
