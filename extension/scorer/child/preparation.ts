import sharp from 'sharp';
import { messageOf, UserError } from '../../domain/errors';
import type { Batch } from '../../protocol/scorer-child';
import { patchesOf, type Patches } from '../images/patches';
import { contactSheet, type Raster } from '../images/raster';
import type { Model } from '../model';
import type { Prompt } from '../passes/token-trie';
import { PromptWriter } from '../prompts/prompt-writer';

/** The work that is done on other threads while the device is busy. */
export interface Preparation {
  labelIds: () => number[];
  prompts: (rollouts: Batch['rollouts'], images: number[]) => (Prompt | { error: string })[];
  /** Several files make one sheet. */
  patches: (files: Uint8Array[]) => Promise<Patches & { transparent: boolean }>;
}

/** Pillow's own limit, past which it takes a file for a decompression bomb. */
const maxPixels = 178_956_970;

/** As Pillow's `convert('RGB')`: alpha is dropped, and neither colour profile nor orientation is applied. */
async function decode(file: Uint8Array): Promise<Raster & { transparent: boolean }> {
  try {
    const { data, info } = await sharp(file, {
      ignoreIcc: true,
      failOn: 'error',
      limitInputPixels: maxPixels,
    })
      .toColourspace('srgb')
      .raw()
      .toBuffer({ resolveWithObject: true });
    let alpha = 255;
    for (let from = 0, to = 0; info.channels === 4 && from < data.length; from += 4) {
      data[to++] = data[from];
      data[to++] = data[from + 1];
      data[to++] = data[from + 2];
      alpha &= data[from + 3];
    }
    const pixels = new Uint8Array(data.buffer, data.byteOffset, info.width * info.height * 3);
    return { width: info.width, height: info.height, pixels, transparent: alpha < 255 };
  } catch (error) {
    throw new UserError(`An image could not be decoded: ${messageOf(error).split('\n')[0]}`);
  }
}

export function preparationFor({ folder, architecture, protocol }: Model): Preparation {
  let loaded: PromptWriter | undefined;
  const writer = (): PromptWriter => (loaded ??= new PromptWriter(folder, architecture, protocol));
  return {
    labelIds: () => writer().labelIds(),
    prompts: (rollouts, images) =>
      rollouts.map(({ question, steps }) => {
        try {
          return writer().write(question, steps, images);
        } catch (error) {
          return { error: messageOf(error) };
        }
      }),
    async patches(files) {
      if (!architecture.tower) throw new UserError('This model reads no images.');
      const images = await Promise.all(files.map(decode));
      const patches = patchesOf(contactSheet(images, protocol.sheetColumns), architecture.tower, protocol);
      return { ...patches, transparent: images.some(({ transparent }) => transparent) };
    },
  };
}
