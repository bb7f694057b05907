import { samplingDefaults, samplingLimits } from '../domain/sampling-options';
import type { Contributions } from './declarations';

function bounds(name: keyof typeof samplingLimits): { default: number; minimum: number; maximum: number } {
  const [minimum, maximum] = samplingLimits[name];
  return { default: samplingDefaults[name], minimum, maximum };
}

export const sampling = {
  commands: {
    bestOfN: {
      title: 'Rank Best-of-N Candidates',
      description: "Ranks each question's candidates by their step scores, and plots accuracy against N.",
    },
    generateMcLabels: {
      title: 'Generate MC Labels…',
      description: 'Samples solutions and Monte Carlo labels for a file of questions, or resumes doing so.',
      needsTrust: true,
    },
    remeasure: {
      title: 'Re-measure MC Scores…',
      description:
        'Samples more continuations of a step, of the steps that match a filter, or of a review queue.',
      needsTrust: true,
    },
    chooseServer: {
      title: 'Choose Policy Server…',
      description: 'Names the OpenAI-compatible server and the policy model that are sampled.',
      needsTrust: true,
    },
    setServerKey: {
      title: 'Set Server Key…',
      description: "Keeps a server's key in VS Code's secret storage, or removes it.",
      needsTrust: true,
    },
  },
  settings: {
    'sampling.endpoint': {
      type: 'string',
      default: '',
      scope: 'machine',
      markdownDescription:
        'The OpenAI-compatible server that MC labels are sampled from. A workspace cannot set it.',
    },
    'sampling.model': {
      type: 'string',
      default: '',
      scope: 'machine',
      markdownDescription: 'The policy model, as that server names it.',
    },
    'sampling.concurrency': {
      type: 'integer',
      ...bounds('concurrency'),
      scope: 'machine',
      markdownDescription: 'The most requests that are under way at once.',
    },
    'sampling.temperature': {
      type: 'number',
      ...bounds('temperature'),
      markdownDescription: 'The sampling temperature.',
    },
    'sampling.maxTokens': {
      type: 'integer',
      ...bounds('maxTokens'),
      markdownDescription: 'Where a solution or a continuation is cut off.',
    },
    'sampling.instruction': {
      type: 'string',
      default: samplingDefaults.instruction,
      markdownDescription: 'Added to each question that does not say itself how to give the final answer.',
    },
    'sampling.solutions': {
      type: 'integer',
      ...bounds('solutions'),
      markdownDescription: 'Generating: the solutions for each question that has none.',
    },
    'sampling.continuations': {
      type: 'integer',
      ...bounds('continuations'),
      markdownDescription: 'Generating: the continuations for each step.',
    },
    'sampling.maxSteps': {
      type: 'integer',
      ...bounds('maxSteps'),
      markdownDescription: 'Generating: the steps of a longer solution are joined in equal runs.',
    },
    'sampling.earlyStop': {
      type: 'boolean',
      default: samplingDefaults.earlyStop,
      markdownDescription: 'Generating: sample no step after one that scores 0.',
    },
    'sampling.remeasureContinuations': {
      type: 'integer',
      ...bounds('continuations'),
      default: samplingDefaults.remeasureContinuations,
      markdownDescription:
        'Re-measuring: the most continuations for each step. It stops sooner once its interval clears `prmLens.lowMcCutoff`.',
    },
  },
} satisfies Contributions;
