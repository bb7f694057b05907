import sharp from 'sharp';
import { resizeForQwen } from '../../families/qwen-images';
import { decodePicture } from '../../images/decode';
import type { Raster } from '../../images/raster';
import type { ImageRecipe } from '../../prompts/protocol';

export interface Picture {
  /** A data URL. */
  url: string;
  /** Whether the model will see a colour that transparency hides from the annotator. */
  transparent: boolean;
}

type Size = Pick<Raster, 'width' | 'height'>;

const dataUrl = (format: string, bytes: Uint8Array): string =>
  `data:image/${format};base64,${Buffer.from(bytes).toString('base64')}`;

async function asPng({ width, height, pixels }: Raster): Promise<string> {
  const image = sharp(pixels, { raw: { width, height, channels: 3 }, limitInputPixels: false });
  return dataUrl('png', await image.png().toBuffer());
}

/** Within the limits, the server's rounding to whole tokens is the local scorer's. */
function needsResizing({ width, height }: Size, recipe: ImageRecipe, unit: number): boolean {
  const { minPixels = 0, maxPixels = Infinity, resizeTwice } = recipe;
  const area = (round: (side: number) => number): number =>
    round(width / unit) * round(height / unit) * unit ** 2;
  // A side that is half a token over may be rounded either way.
  return resizeTwice || area(Math.round) > maxPixels || area((side) => Math.ceil(side - 0.5)) < minPixels;
}

/** Servers differ over transparency, orientation and rarer formats, so only a file that has none is sent as it is. */
async function plainFile(file: Uint8Array): Promise<(Size & { format: string }) | undefined> {
  const image = sharp(file, { limitInputPixels: false });
  const facts = await image.metadata();
  const plain =
    ['png', 'jpeg', 'webp'].includes(facts.format) &&
    ['srgb', 'b-w'].includes(facts.space) &&
    (facts.orientation ?? 1) === 1 &&
    (!facts.hasAlpha || (await image.stats()).isOpaque);
  return plain ? facts : undefined;
}

/** `unit` is the side of a token in pixels, for a model that sizes images by their area. */
export async function encodePicture(
  files: Uint8Array[],
  recipe: ImageRecipe,
  unit?: number,
): Promise<Picture> {
  // Decoding words the fault of a file that cannot be read.
  const plain = files.length === 1 ? await plainFile(files[0]).catch(() => undefined) : undefined;
  if (plain && !(unit && needsResizing(plain, recipe, unit)))
    return { url: dataUrl(plain.format, files[0]), transparent: false };
  const image = await decodePicture(files, recipe);
  const limits = [recipe.minPixels ?? 0, recipe.maxPixels ?? Infinity];
  const sized =
    unit && needsResizing(image, recipe, unit) ? resizeForQwen(image, unit, limits, recipe) : image;
  return { url: await asPng(sized), transparent: image.transparent };
}

export function greyPicture(width: number, height: number): Promise<string> {
  return asPng({ width, height, pixels: new Uint8Array(width * height * 3).fill(128) });
}
