import type { Backend } from './backend';
import { LocalScorer, type ScorerOptions } from './local-scorer';
import type { Model } from './model';

function describeImages({ architecture: { vision }, protocol }: Model): string {
  if (!vision) return 'None: this model reads only text';
  return `${vision.describe(protocol)}${protocol.sheetColumns > 0 ? '; several images become one sheet' : ''}`;
}

/** Runs a checkpoint on this machine. */
export function localBackend(model: Model, options: ScorerOptions): Backend {
  const { name, folder, base, architecture, protocol, reason } = model;
  let chosen = options;
  return {
    name,
    protocol,
    reason,
    location: base ? `${folder}, on ${base}` : folder,
    architecture: `${architecture.name}${base ? ' with a LoRA adapter' : ''}`,
    images: describeImages(model),
    key: JSON.stringify([name, folder, base, model.fingerprint, protocol, reason, options]),
    async start(job) {
      const scorer = await LocalScorer.start(model, chosen, job);
      chosen = { ...options, device: scorer.device.provider, precision: scorer.device.precision };
      return scorer;
    },
  };
}
