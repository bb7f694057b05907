import { defaultCorrectionRule, neutralRules } from '../domain/review/corrections';
import type { Contributions } from './declarations';

export const review = {
  commands: {
    reviewLowMc: {
      title: 'Review Low-MC Positives',
      description: 'Starts or continues a Hunt or an Estimate: a queue of steps to label, one key each.',
    },
    deleteQueue: {
      title: 'Delete Queue…',
      description: 'Deletes a review queue. Its labels stay.',
      palette: false,
    },
    showNoise: {
      title: 'Show Label Noise',
      description: 'Shows the share of steps that humans call wrong at each MC score.',
    },
    attachLabels: {
      title: 'Attach Labels Again…',
      description: 'Attaches detached labels to the rollouts that differ from theirs only in image paths.',
    },
    chooseCorrectionRule: {
      title: 'Choose Correction Rule…',
      description: 'Sets what corrections do with neutral steps, and with annotators who differ.',
    },
    exportCorrections: {
      title: 'Export Corrections as a Patch…',
      description: 'Writes one line for each step whose MC score a human label changes.',
    },
  },
  settings: {
    pseudoPositiveRate: {
      type: 'number',
      default: 0.25,
      exclusiveMinimum: 0,
      exclusiveMaximum: 1,
      markdownDescription:
        'τ in the pseudo-positive probability η(k): the chance that the success rate of a step that scored k/N is below τ.',
    },
    priorSuccesses: {
      type: 'number',
      default: 1,
      exclusiveMinimum: 0,
      markdownDescription: "a in the Beta(a, b) prior on a step's success rate, for η(k).",
    },
    priorFailures: {
      type: 'number',
      default: 1,
      exclusiveMinimum: 0,
      markdownDescription: "b in the Beta(a, b) prior on a step's success rate, for η(k).",
    },
    correctNeutral: {
      type: 'string',
      default: defaultCorrectionRule.neutral,
      enum: neutralRules,
      markdownDescription:
        'Where human labels correct MC scores: whether a neutral step keeps its MC score, or counts as positive or negative.',
    },
    correctBy: {
      type: 'string',
      default: defaultCorrectionRule.annotators,
      minLength: 1,
      markdownDescription:
        "Whose labels correct MC scores where annotators differ: `majority`, `unanimous`, or one annotator's name.",
    },
  },
} satisfies Contributions;
