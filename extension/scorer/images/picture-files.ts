import type { ImageRecipe } from '../prompts/protocol';

/** The files of each picture that the model is shown: one each, or all of them as one sheet. */
export function picturesOf(files: Uint8Array[], { sheetColumns }: ImageRecipe): Uint8Array[][] {
  return sheetColumns > 0 && files.length > 0 ? [files] : files.map((file) => [file]);
}
