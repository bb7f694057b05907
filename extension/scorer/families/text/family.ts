import { decoderShapeOf } from '../../checkpoint/decoder-shape';
import type { Family } from '../family';

export const textModels: Family = {
  title: 'text models on Qwen2, Qwen3, Llama or InternLM2',
  modelTypes: ['qwen2', 'qwen3', 'llama', 'internlm2'],
  classes: /^(Qwen[23]|Llama|InternLM2)For/,
  read: (config) => ({ decoder: decoderShapeOf(config) }),
};
