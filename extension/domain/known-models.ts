export interface KnownModel {
  id: string;
  description: string;
  /** The hub id whose tokenizer its authors use, for a checkpoint that brings none. */
  tokenizer?: string;
  formerId?: string;
  /** For a model that is no PRM, and is offered with this protocol. */
  baselineProtocol?: string;
}

/** Public models whose architectures and protocols are built in. The first is the PRM to try first. */
export const knownModels: KnownModel[] = [
  { id: 'ob11/Qwen-VL-PRM-3B', description: 'MPRM on Qwen2.5-VL-3B' },
  { id: 'ob11/Qwen-VL-PRM-7B', description: 'MPRM on Qwen2.5-VL-7B' },
  { id: 'OpenGVLab/VisualPRM-8B-v1_1', description: 'MPRM on InternVL, 8B' },
  { id: 'OpenGVLab/VisualPRM-8B', description: 'MPRM on InternVL2.5-8B' },
  { id: 'Cierra0506/MM-PRM', description: 'MPRM on InternVL2.5' },
  ...['InstanceTable', 'InstanceNet'].map((variant) => ({
    id: `Cooolder/DreamPRM-1_5-${variant}`,
    formerId: `Cooolder/DreamPRM-1.5-${variant}`,
    description: 'MPRM on InternVL3-1B, tuned for Best-of-N',
    tokenizer: 'OpenGVLab/InternVL3-1B',
  })),
  { id: 'Qwen/Qwen2.5-Math-PRM-7B', description: 'Text PRM, which sees no images' },
  {
    id: 'HuggingFaceTB/SmolVLM-256M-Instruct',
    description: 'Untrained baseline, not a PRM',
    baselineProtocol: 'judge-quick',
  },
];
