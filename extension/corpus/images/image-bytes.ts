import { imageSize } from 'image-size';
import { messageOf } from '../../domain/errors';
import { formatBytes } from '../../domain/wording';
import { limits } from '../../formats/limits';
import type { MissingImage } from './image-finder';
import { imageTypeOf } from './image-type';
import type { ImageFile } from './places';

export interface LoadedImage {
  bytes: Buffer;
  mime: string;
  width: number;
  height: number;
}

/** A data set may name any file, so only what is an image by its content ever leaves this function. */
export async function loadImage(file: ImageFile): Promise<LoadedImage | MissingImage> {
  const refuse = (cause: string): MissingImage => ({ cause, tried: [file.location] });
  if (file.size > limits.imageBytes)
    return refuse(`It is larger than the limit of ${formatBytes(limits.imageBytes)}.`);
  // Some of the system's own files claim to be empty and never end.
  if (file.size === 0) return refuse('It is empty.');
  try {
    const bytes = await file.read();
    const type = imageTypeOf(bytes);
    if (!type) return refuse('It is not a PNG, JPEG, GIF, WebP or BMP image.');
    const { width, height } = imageSize(bytes);
    if (width * height <= limits.imagePixels) return { bytes, mime: `image/${type}`, width, height };
    return refuse(
      `It has ${width} × ${height} pixels, and the limit is ${limits.imagePixels / 1e6} million.`,
    );
  } catch (error) {
    return refuse(`It could not be read: ${messageOf(error)}.`);
  }
}
