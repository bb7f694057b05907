import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { UserError } from '../../domain/errors';
import { AdaptedWeights } from './adapted-weights';
import { readAdapterConfig } from './adapter-config';
import { adapterFiles, type Checkpoint } from './checkpoint-files';
import type { DecoderShape } from './decoder-shape';
import type { Weights } from './matrix';
import { Safetensors } from './safetensors';

function openAdapter(folder: string): Safetensors {
  if (existsSync(join(folder, adapterFiles.weights))) return new Safetensors(folder, [adapterFiles.weights]);
  throw new UserError(
    `${folder} has no ${adapterFiles.weights}. Pickled weights (.bin) can run code and are not read: save the adapter again with safe_serialization=True.`,
  );
}

/** A checkpoint's weights, with its adapter merged in if it is one. */
export function openWeights(
  { folder, base }: Checkpoint,
  { tiedHead }: DecoderShape,
): { weights: Weights; close: () => void } {
  const opened = [new Safetensors(base ?? folder)];
  const close = (): void => opened.forEach((files) => files.close());
  try {
    if (opened[0].names.some((name) => /\.lora_[AB]\./.test(name))) {
      throw new UserError(
        `${base ?? folder} holds LoRA weights among the model's own, without their settings. Merge them into the model, and save it again.`,
      );
    }
    if (base === undefined) return { weights: opened[0], close };
    const config = readAdapterConfig(folder);
    if (!config)
      throw new UserError(
        `${folder} is no LoRA adapter, so it takes no base: it has no ${adapterFiles.config}.`,
      );
    opened.push(openAdapter(folder));
    return { weights: new AdaptedWeights(opened[0], opened[1], config, tiedHead), close };
  } catch (error) {
    close();
    throw error;
  }
}
