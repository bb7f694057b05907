import { join } from 'node:path';
import { z } from 'zod';
import { UserError } from '../../domain/errors';
import { adapterFiles, readJson } from './checkpoint-files';

const tokenIds = z.array(z.int().min(0));

/** The settings that the merge follows. */
const followed = z.object({
  peft_type: z.string(),
  task_type: z.string().nullish(),
  base_model_name_or_path: z.string().nullish(),
  r: z.number().default(8),
  rank_pattern: z.record(z.string(), z.number()).nullish(),
  lora_alpha: z.number().default(8),
  alpha_pattern: z.record(z.string(), z.number()).nullish(),
  use_rslora: z.boolean().nullish(),
  init_lora_weights: z.union([z.boolean(), z.string()]).nullish(),
  modules_to_save: z.array(z.string()).nullish(),
  trainable_token_indices: z.union([tokenIds, z.record(z.string(), tokenIds)]).nullish(),
  ensure_weight_tying: z.boolean().nullish(),
});

export type AdapterConfig = z.infer<typeof followed>;

/** These only steer training, or say what the saved tensors show anyway. */
const harmless = new Set(
  `target_modules exclude_modules layers_to_transform layers_pattern bias lora_dropout inference_mode
  auto_mapping revision peft_version megatron_core qalora_group_size runtime_config eva_config lora_dtype
  lorap_lr_ratio lorap_emb_lr unsloth_fixed`.split(/\s+/),
);

/** The others, such as PiSSA and LoftQ, change the base's weights, and the adapter does not hold that change. */
const plainStarts = ['gaussian', 'eva', 'orthogonal'];

const variantNames: Partial<Record<string, string>> = {
  use_dora: 'DoRA',
  use_qalora: 'QA-LoRA',
  alora_invocation_tokens: 'Activated LoRA',
};

function isSet(value: unknown): boolean {
  return typeof value === 'object' && value !== null ? Object.keys(value).length > 0 : Boolean(value);
}

/** Undefined where the folder holds no adapter. A setting that is unknown and set is refused, since PEFT keeps adding variants. */
export function readAdapterConfig(folder: string): AdapterConfig | undefined {
  const config = readJson(folder, adapterFiles.config, followed.loose());
  if (!config) return undefined;
  const refuse = (variant: string): never => {
    throw new UserError(
      `${join(folder, adapterFiles.config)} asks for ${variant}, which PRM Lens does not compute. Merge the adapter with PEFT's merge_and_unload(), and choose the saved model.`,
    );
  };
  if (config.peft_type !== 'LORA') refuse(config.peft_type);
  const start = config.init_lora_weights;
  if (typeof start === 'string' && !plainStarts.includes(start)) refuse(`init_lora_weights "${start}"`);
  if (config.task_type === 'SEQ_CLS')
    throw new UserError(
      `${folder} was trained for SEQ_CLS, which gives one score to a whole text and none to a step.`,
    );
  for (const [key, value] of Object.entries(config)) {
    if (isSet(value) && !(key in followed.shape) && !harmless.has(key))
      refuse(variantNames[key] ? `${variantNames[key]} (${key})` : key);
  }
  return config;
}
