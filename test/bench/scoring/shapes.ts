import type { Blueprint } from '../../fixtures/checkpoints/blueprint';
import * as processors from '../../fixtures/checkpoints/processors';

const internVit = { width: 1024, layers: 24, heads: 16, mlp: 4096 };
const qwen05b = { width: 896, layers: 24, heads: 14, keyHeads: 2, mlp: 4864, vocabulary: 151_674 };
const qwen3 = {
  width: 1024,
  layers: 28,
  heads: 16,
  keyHeads: 8,
  headSize: 128,
  mlp: 3072,
  vocabulary: 151_936,
};

/** A hub id has real weights. A blueprint gets random ones, in the sizes of the model that it is named after. */
export const shapes: Record<string, [protocol: string, model: Blueprint | string]> = {
  'smollm2-135m': ['judge', 'HuggingFaceTB/SmolLM2-135M-Instruct'],
  'smolvlm-256m': ['judge-quick', 'HuggingFaceTB/SmolVLM-256M-Instruct'],
  'text-0.5b': [
    'judge',
    { family: 'chat', tied: true, decoder: qwen05b, tokenizerConfig: processors.chatMlConfig },
  ],
  'qwen3-0.6b': ['token-classifier', { family: 'token-classifier', qwen3: true, decoder: qwen3 }],
  'smolvlm-500m': [
    'judge',
    {
      family: 'idefics3',
      llama: true,
      tileSize: 512,
      tower: { width: 768, layers: 12, heads: 12, mlp: 3072 },
      decoder: { width: 960, layers: 32, heads: 15, keyHeads: 5, mlp: 2560, vocabulary: 49_280 },
      ...processors.smolVlm(512, 1024),
    },
  ],
  'internvl-1b': ['bis', { family: 'internvl', prm: true, tower: internVit, decoder: qwen05b }],
  'qwen3-vl-2b': [
    'judge',
    {
      family: 'qwen3-vl',
      qwen3: true,
      tied: true,
      tower: internVit,
      decoder: { ...qwen3, width: 2048, mlp: 6144 },
      ...processors.qwen3Vl(1 << 20),
    },
  ],
  'qwen-vl-3b': [
    'qwen-vl-prm',
    {
      family: 'qwen-vl',
      tied: true,
      tower: { width: 1280, layers: 32, heads: 16, mlp: 3420 },
      decoder: { width: 2048, layers: 36, heads: 16, keyHeads: 2, mlp: 11_008, vocabulary: 151_936 },
    },
  ],
  'internvl-8b': [
    'bis',
    {
      family: 'internvl',
      prm: true,
      tower: internVit,
      decoder: { width: 3584, layers: 28, heads: 28, keyHeads: 4, mlp: 18_944, vocabulary: 151_674 },
    },
  ],
};
