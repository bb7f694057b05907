import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { messageOf, UserError } from '../../domain/errors';

/** A model's folder or, with a `base`, a LoRA adapter's. */
export interface Checkpoint {
  folder: string;
  base?: string;
}

export const adapterFiles = { config: 'adapter_config.json', weights: 'adapter_model.safetensors' };
export const weightIndexFile = 'model.safetensors.index.json';
export const protocolFile = 'prm-lens-protocol.json';

/** A tokenizer has at least one of these. */
export const vocabularyFiles = ['tokenizer.json', 'tokenizer.model', 'vocab.json'];
export const tokenizerFiles = [
  ...vocabularyFiles,
  'merges.txt',
  'tokenizer_config.json',
  'added_tokens.json',
];

export const preprocessorFiles = ['preprocessor_config.json', 'processor_config.json'];
export const chatTemplateFiles = { jinja: 'chat_template.jinja', json: 'chat_template.json' };

/** Everything beside the weights that decides a score. */
export const settingsFiles = ['config.json', ...preprocessorFiles, ...tokenizerFiles];

/** Python files that are searched as text, to tell which protocol a checkpoint follows. */
export const hintFiles = { conversation: 'conversation.py', model: 'modeling_internvl_chat.py' };

/** An adapter's own tokenizer or image settings, if it was saved with them, come before its base's. */
export function folderWith({ folder, base }: Checkpoint, names: string[]): string {
  return base === undefined || names.some((name) => existsSync(join(folder, name))) ? folder : base;
}

export function readText(folder: string, name: string): string | undefined {
  const path = join(folder, name);
  return existsSync(path) ? new TextDecoder().decode(readFileSync(path)) : undefined;
}

export function readJson<Shape>(folder: string, name: string, schema: z.ZodType<Shape>): Shape | undefined {
  const text = readText(folder, name);
  if (text === undefined) return undefined;
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (error) {
    throw new UserError(`${join(folder, name)} is not valid JSON: ${messageOf(error)}`);
  }
  return parseAs(schema, value, join(folder, name));
}

export function parseAs<Shape>(schema: z.ZodType<Shape>, value: unknown, what: string): Shape {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const [{ path, message }] = result.error.issues;
  throw new UserError(`${what} cannot be used: ${path.length ? `"${path.join('.')}": ` : ''}${message}`);
}

export function weightFiles(folder: string): string[] {
  const index = readJson(folder, weightIndexFile, z.object({ weight_map: z.record(z.string(), z.string()) }));
  const present = readdirSync(folder);
  if (present.includes('model.safetensors')) return ['model.safetensors'];
  const names = index
    ? [...new Set(Object.values(index.weight_map))]
    : present.filter((name) => name.endsWith('.safetensors'));
  const missing = names.find((name) => !present.includes(name));
  if (missing) throw new UserError(`${folder} lacks ${missing}, which its index lists. Copy it there.`);
  if (names.length === 0) {
    throw new UserError(
      `${folder} has no .safetensors weights. Pickled weights (.bin, .pt) can run code and are not read: save the model again with safe_serialization=True.`,
    );
  }
  return names.sort();
}
