import { UserError } from '../../domain/errors';
import type { Protocol } from '../prompts/protocol';

export interface ModelToServe {
  /** A folder or a hub id. It is also the name to give as `--model`. */
  model: string;
  /** Makes `model` a LoRA adapter. */
  lora?: { base: string; rank?: number; changesTower?: boolean };
  /** The control token that opens an image, if the model reads images. Processors name their settings differently. */
  imageOpening?: string;
}

/** The values that `--max-lora-rank` takes, from its default up. */
const loraRanks = [16, 32, 64, 128, 256, 320, 512];
export const maxLoraRank = Math.max(...loraRanks);
const smolVlmTile = 512;

function shellWord(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}

function processorSettings({ maxTiles, minPixels, maxPixels }: Protocol, imageOpening?: string): object {
  // The first name is that of InternVL's authors, and the second that of transformers.
  if (imageOpening === '<img>') return { max_dynamic_patch: maxTiles, max_patches: maxTiles };
  if (imageOpening !== '<fake_token_around_image>') return { min_pixels: minPixels, max_pixels: maxPixels };
  const across = Math.floor(Math.sqrt(maxTiles ?? Infinity));
  if (across >= 4) return {};
  return { size: { longest_edge: across * smolVlmTile }, ...(across === 1 && { do_image_splitting: false }) };
}

function sizeWords(protocol: Protocol, imageOpening?: string): string[] {
  const settings = JSON.stringify(processorSettings(protocol, imageOpening));
  return settings === '{}' ? [] : ['--mm-processor-kwargs', settings];
}

/** The flag with which vLLM sizes images as a protocol does, if one is known. */
export function sizeFlag(protocol: Protocol, imageOpening?: string): string {
  return sizeWords(protocol, imageOpening).map(shellWord).join(' ');
}

function loraWords(model: string, rank = loraRanks[0]): string[] {
  const most = loraRanks.find((allowed) => allowed >= rank);
  if (!most) throw new UserError(`vLLM serves no adapter of rank ${rank}. Merge it into its base first.`);
  // The short form, NAME=PATH, cannot hold a path with "=" or "," in it.
  const module = /[=,]/.test(model) ? JSON.stringify({ name: model, path: model }) : `${model}=${model}`;
  return ['--enable-lora', '--max-lora-rank', String(most), '--lora-modules', module];
}

/** The line that starts vLLM as a protocol needs it, quoted for a POSIX shell. */
export function serveCommand({ model, lora, imageOpening }: ModelToServe, protocol: Protocol): string {
  const classifier = protocol.head === 'classifier';
  return [
    'vllm',
    'serve',
    lora?.base ?? model,
    ...(classifier ? ['--runner', 'pooling', '--enable-tokenizer-info-endpoint'] : ['--enable-scale-out']),
    ...(imageOpening ? sizeWords(protocol, imageOpening) : []),
    ...(lora?.changesTower ? ['--enable-tower-connector-lora'] : []),
    ...(lora ? loraWords(model, lora.rank) : []),
  ]
    .map(shellWord)
    .join(' ');
}
