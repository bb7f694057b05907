import { loadImage } from '../../corpus/images/image-bytes';
import type { ImageFinder, MissingImage } from '../../corpus/images/image-finder';
import type { ImageFile } from '../../corpus/images/places';
import type { SourceFile } from '../../corpus/source-file';
import { UserError } from '../../domain/errors';
import type { Rollout } from '../../domain/rollout';
import type { PromptImage } from '../../sampler/prompt';

type Pictured = Pick<Rollout, 'question' | 'images' | 'alternativeImages'>;

function unusable(path: string, { cause }: MissingImage): UserError {
  return new UserError(`Its image ${path} cannot be sent. ${cause}`);
}

/** Throws where one is missing: sampling without it would measure another question. */
export async function findImages(
  finder: ImageFinder,
  rollout: Pictured,
  source: SourceFile,
): Promise<ImageFile[]> {
  if (rollout.images.length === 0 && /<image ?\d*>/.test(rollout.question))
    throw new UserError('Its question has an <image> marker, but the row names no "image".');
  const files = [];
  for (const [index, path] of rollout.images.entries()) {
    const found = await finder.find(rollout, index, source);
    if (!('file' in found)) throw unusable(path, found);
    files.push(found.file);
  }
  return files;
}

export function loadImages(files: ImageFile[]): Promise<PromptImage[]> {
  return Promise.all(
    files.map(async (file) => {
      const image = await loadImage(file);
      if ('bytes' in image) return image;
      throw unusable(file.location, image);
    }),
  );
}
