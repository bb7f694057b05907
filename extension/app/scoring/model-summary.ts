import type { ModelSummary } from '../../protocol/calls/scoring';
import type { Backend } from '../../scorer/backend';
import { meaningOf } from './score-sets';

/** What users should know of how their model is asked. */
export function summariseModel(model: Backend): ModelSummary {
  const { protocol } = model;
  const labels = Object.entries(protocol.labels);
  const counted = labels
    .filter(([, worth]) => worth > 0)
    .map(([label, worth]) => `${worth === 1 ? '' : `${worth} × `}P(${label.trim()})`);
  const among = {
    labels: labels.map(([label]) => label.trim()).join(', '),
    vocabulary: 'the whole vocabulary',
    classifier: "the classifier's classes",
  };
  return {
    name: model.name,
    folder: model.location,
    architecture: model.architecture,
    protocol: protocol.name,
    title: protocol.title,
    baseline: protocol.baseline,
    reason: model.reason,
    meaning: meaningOf(protocol),
    score: `${counted.join(' + ')} among ${among[protocol.head]}`,
    images: model.images,
    serveCommand: model.serveCommand,
    prompt:
      protocol.opening.replace('{system}', () => protocol.system) +
      protocol.firstStep +
      protocol.nextStep.replace('{read}', () => `${protocol.beforeRead}{read}`),
  };
}
