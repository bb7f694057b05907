import type { ModelSummary } from '../../protocol/calls/scoring';
import type { Model } from '../../scorer/model';
import { meaningOf } from './score-sets';

function imageRecipe({ architecture: { tower }, protocol }: Model): string {
  if (!tower) return 'None: this model reads only text';
  const sizing =
    tower.kind === 'intern-vit'
      ? `Up to ${protocol.maxTiles} tiles of ${tower.tileSize} px${tower.thumbnail ? ' and a thumbnail' : ''}`
      : `Resized to between ${protocol.minPixels} and ${protocol.maxPixels} pixels`;
  return protocol.sheetColumns > 0 ? `${sizing}; several images become one sheet` : sizing;
}

/** What users should know of how their model is asked. */
export function summariseModel(model: Model): ModelSummary {
  const { protocol, architecture } = model;
  const labels = Object.entries(protocol.labels);
  const counted = labels
    .filter(([, worth]) => worth > 0)
    .map(([label, worth]) => `${worth === 1 ? '' : `${worth} × `}P(${label})`);
  const among = {
    labels: labels.map(([label]) => label).join(', '),
    vocabulary: 'the whole vocabulary',
    classifier: "the classifier's classes",
  };
  return {
    name: model.name,
    folder: model.folder,
    architecture: architecture.name,
    protocol: protocol.name,
    title: protocol.title,
    baseline: protocol.baseline,
    reason: model.reason,
    meaning: meaningOf(protocol),
    score: `${counted.join(' + ')} among ${among[protocol.head]}`,
    images: imageRecipe(model),
    prompt:
      protocol.opening.replace('{system}', () => protocol.system) + protocol.firstStep + protocol.nextStep,
  };
}
