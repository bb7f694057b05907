import { z } from 'zod';
import { UserError } from '../../domain/errors';
import type { Caller, ServerApi } from './server-api';

/** What a server says of a model. */
export interface ServedModel {
  engine: 'vLLM' | 'SGLang';
  /** Names its weights: a checkpoint, or a base and then its adapter. */
  checkpoints: string[];
  maxTokens: number;
}

const listSchema = z.object({
  data: z.array(
    z.object({
      id: z.string(),
      owned_by: z.string().nullish(),
      root: z.string().nullish(),
      parent: z.string().nullish(),
      max_model_len: z.number().nullish(),
    }),
  ),
});

const sglangSchema = z.object({ model_path: z.string(), weight_version: z.string().nullish() });

/** What trainers call a folder in every run. */
const commonFolder =
  /^(v?[\d._-]+|v\d+-[\d-]+|((checkpoints?|ckpts?|global|step|iter|epoch|final|last|latest|best|merged|models?|adapter|lora|actor|hf|huggingface|outputs?|export|weights|default)[\d._-]*)+)$/i;

/** The end of a path that tells a checkpoint from others, without the part that differs between machines. */
export function checkpointName(path: string): string {
  const cached = /models--([^/\\]+?)--([^/\\]+)[/\\]snapshots[/\\](\w+)/.exec(path);
  if (cached) return `${cached[2]}@${cached[3].slice(0, 12)}`;
  const folders = path.split(/[/\\]/).filter((folder) => folder !== '' && folder !== '.');
  const telling = folders.findLastIndex((folder) => !commonFolder.test(folder));
  return folders.slice(Math.max(0, telling)).join('/');
}

export async function describeModel(api: ServerApi, by: Caller): Promise<ServedModel> {
  const { data: cards } = await api.ask('/v1/models', undefined, listSchema, by);
  const card = cards.find(({ id }) => id === api.model);
  if (!card) {
    const names = cards.map(({ id }) => id).join(', ') || 'none';
    throw new UserError(`${api.endpoint} does not serve "${api.model}". Its models are: ${names}.`);
  }
  const base = cards.find(({ id }) => id === card.parent) ?? card;
  const checkpoints = [...new Set([base, card])].map(({ id, root }) => checkpointName(root ?? id));
  const maxTokens = base.max_model_len ?? Infinity;
  if (base.owned_by !== 'sglang') return { engine: 'vLLM', checkpoints, maxTokens };

  // SGLang's list repeats the served name where vLLM's has the path.
  const { model_path: path, weight_version: version } =
    (await api.askIfOffered('/model_info', undefined, sglangSchema, by)) ??
    (await api.ask('/get_model_info', undefined, sglangSchema, by));
  checkpoints[0] = checkpointName(path) + (version && version !== 'default' ? `@${version}` : '');
  return { engine: 'SGLang', checkpoints, maxTokens };
}
