import { z } from 'zod';
import { UserError } from '../../domain/errors';
import { readAdapterConfig } from '../checkpoint/adapter-config';
import { readJson, type Checkpoint } from '../checkpoint/checkpoint-files';
import type { DecoderShape } from '../checkpoint/decoder-shape';
import { readPreprocessor } from '../images/preprocessor';
import type { Family, Vision } from './family';
import { idefics3 } from './idefics3/family';
import { internVl } from './internvl/family';
import { qwen25Vl } from './qwen2.5-vl/family';
import { qwen3Vl } from './qwen3-vl/family';
import { textModels } from './text/family';

const families: Family[] = [internVl, qwen25Vl, qwen3Vl, idefics3, textModels];

export interface Architecture {
  /** The class that saved the checkpoint. */
  name: string;
  /** Set for token classification. */
  classes?: number;
  decoder: DecoderShape;
  vision?: Vision;
}

const configSchema = z.looseObject({
  architectures: z.array(z.string()).nullish(),
  model_type: z.string().optional(),
  id2label: z.record(z.string(), z.unknown()).nullish(),
  num_labels: z.number().nullish(),
  quantization_config: z.null({ error: 'quantised checkpoints are not supported' }).optional(),
});

/** A class with another head, such as one score for a whole text, would give nonsense if read as a chat model. */
const knownHeads = ['CausalLM', 'ConditionalGeneration', 'TokenClassification', 'ProcessRewardModel'];

export function readArchitecture(checkpoint: Checkpoint): Architecture {
  const folder = checkpoint.base ?? checkpoint.folder;
  const config = readJson(folder, 'config.json', configSchema);
  if (!config) throw new UserError(`${folder} is not a checkpoint: it has no config.json.`);
  const { model_type: type } = config;
  const name = config.architectures?.[0] ?? type ?? 'unnamed';
  const family = families.find(({ modelTypes, classes }) =>
    type ? modelTypes.includes(type) : classes.test(name),
  );
  if (!family) {
    throw new UserError(
      `The architecture ${name} is not supported here. PRM Lens runs ${families.map(({ title }) => title).join(', ')}. Score with it through vLLM or SGLang.`,
    );
  }
  const head = /For([A-Z]\w*)$/.exec(name)?.[1];
  if (head && !knownHeads.includes(head)) {
    throw new UserError(
      `${name} is not supported: its head is neither a language model's nor a classifier of each token.`,
    );
  }
  const preprocessor = readPreprocessor(checkpoint);
  const parts = family.read(config, preprocessor ?? {});
  if (!preprocessor && parts.vision?.takesPublishedSizes === false) {
    throw new UserError(
      `${folder} has no preprocessor_config.json, which says how images are prepared. Copy its base model's there.`,
    );
  }
  const classifies =
    name.endsWith('ForTokenClassification') ||
    (checkpoint.base !== undefined && readAdapterConfig(checkpoint.folder)?.task_type === 'TOKEN_CLS');
  const classes = config.id2label ? Object.keys(config.id2label).length : (config.num_labels ?? 2);
  return { name, classes: classifies ? classes : undefined, ...parts };
}
