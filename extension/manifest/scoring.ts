import { whenDatasetActive, type Contributions } from './declarations';

const scoreCommand = { palette: whenDatasetActive, needsTrust: true } as const;

const noServers: Record<string, string[]> = {};

export const scoring = {
  commands: {
    chooseModel: {
      title: 'Choose Model…',
      description: 'Picks a checkpoint or adapter folder, a model on the hub, or a server to score with.',
      needsTrust: true,
    },
    chooseProtocol: {
      title: 'Choose Protocol…',
      description: 'Overrides how the model is asked, with a built-in protocol or your own file.',
      needsTrust: true,
    },
    scoreRollout: {
      title: 'Score This Rollout',
      description: 'Scores the rollout on screen.',
      ...scoreCommand,
    },
    scoreList: {
      title: 'Score Filtered List',
      description: "Scores the rollouts in the list, in the list's order.",
      ...scoreCommand,
    },
    scoreAll: {
      title: 'Score All Rollouts',
      description: 'Scores every rollout that has no score from this model yet.',
      ...scoreCommand,
    },
    importScores: {
      title: 'Import Scores…',
      description:
        "Stores plain lines of scores, the output of `prm-lens score`, or the BIS evaluator's predictions.",
    },
    exportScores: {
      title: 'Export Scores…',
      description: 'Writes the chosen score set for this data set.',
      palette: whenDatasetActive,
    },
    renameScores: { title: 'Rename Scores…', description: 'Gives one score set another name.' },
    deleteScores: { title: 'Delete Scores…', description: 'Removes one score set from the project.' },
    fetchCuda: {
      title: 'Fetch CUDA Libraries…',
      description: 'Downloads what scoring on CUDA needs, or takes a folder that has it.',
      needsTrust: true,
    },
  },
  settings: {
    model: {
      type: 'string',
      default: '',
      markdownDescription:
        'The model to score with: a checkpoint or LoRA adapter folder, a hub id, or `server:NAME`. **Choose Model…** sets it.',
    },
    baseModel: {
      type: 'string',
      default: '',
      markdownDescription:
        "A LoRA adapter's base: a folder or a hub id. Empty takes the one that the adapter names.",
    },
    modelServers: {
      type: 'object',
      default: noServers,
      additionalProperties: { type: 'array', items: { type: 'string' } },
      scope: 'machine',
      markdownDescription:
        'For each `server:NAME`, the endpoints that serve NAME. A workspace cannot set it.',
    },
    protocol: {
      type: 'string',
      default: '',
      markdownDescription:
        "A built-in protocol's name, or a protocol file. Empty detects it from the checkpoint.",
    },
    device: {
      type: 'string',
      default: 'auto',
      enum: ['auto', 'gpu', 'cpu'],
      markdownDescription: 'Where models run. `auto` takes a GPU if one works, and `gpu` fails without one.',
    },
    precision: {
      type: 'string',
      default: 'auto',
      enum: ['auto', 'fp32', 'fp16', 'int8'],
      markdownDescription:
        "The precision of a model's weights. `auto` is fp16 on a GPU and fp32 on the CPU, where int8 is faster.",
    },
    cudaFolder: {
      type: 'string',
      default: '',
      scope: 'machine',
      markdownDescription:
        "A folder with onnxruntime's CUDA libraries, such as a Python environment. Empty uses the fetched ones.",
    },
    nodePath: {
      type: 'string',
      default: '',
      scope: 'machine',
      markdownDescription:
        "A Node.js 20 or later to run models in, where the editor's own refuses large allocations.",
    },
  },
} satisfies Contributions;
