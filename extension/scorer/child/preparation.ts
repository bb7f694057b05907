import { messageOf, UserError } from '../../domain/errors';
import type { Batch } from '../../protocol/scorer-child';
import { decodePicture } from '../images/decode';
import type { Patches } from '../images/patches';
import type { Model } from '../model';
import type { Prompt } from '../passes/token-trie';
import { PromptWriter } from '../prompts/prompt-writer';

/** The work that is done on other threads while the device is busy. */
export interface Preparation {
  labelIds: () => number[];
  prompts: (rollouts: Batch['rollouts'], images: number[]) => (Prompt[] | { error: string })[];
  captionIds: (captions: string[]) => number[][];
  /** Several files make one sheet. */
  patches: (files: Uint8Array[]) => Promise<Patches & { transparent: boolean }>;
}

export function preparationFor(model: Model): Preparation {
  const { architecture, protocol } = model;
  let loaded: PromptWriter | undefined;
  const writer = (): PromptWriter => (loaded ??= new PromptWriter(model));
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
    captionIds: (captions) => captions.map((caption) => writer().templateIds(caption)),
    async patches(files) {
      if (!architecture.vision) throw new UserError('This model reads no images.');
      const picture = await decodePicture(files, protocol);
      return { ...architecture.vision.patches(picture, protocol), transparent: picture.transparent };
    },
  };
}
