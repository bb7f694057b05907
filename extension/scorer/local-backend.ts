import { UserError } from '../domain/errors';
import type { Backend } from './backend';
import { readAdapterConfig } from './checkpoint/adapter-config';
import { hubIdOf } from './hub/adapter-base';
import { LocalScorer, type ScorerOptions } from './local-scorer';
import type { Model } from './model';
import { serveCommand } from './server/serve-command';

function serveLine({ folder, base, architecture, protocol }: Model): string | undefined {
  const adapter = base === undefined ? undefined : readAdapterConfig(folder);
  const rank = adapter && Math.max(adapter.r, ...Object.values(adapter.rank_pattern ?? {}));
  const lora = base === undefined ? undefined : { base: hubIdOf(base) ?? base, rank };
  try {
    return serveCommand(
      { model: hubIdOf(folder) ?? folder, lora, imageOpening: architecture.vision?.brackets[0] },
      protocol,
    );
  } catch (error) {
    // An adapter that vLLM cannot serve still runs here.
    if (error instanceof UserError) return undefined;
    throw error;
  }
}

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
    serveCommand: serveLine(model),
    key: JSON.stringify([name, folder, base, model.fingerprint, protocol, reason, options]),
    async start(job) {
      const scorer = await LocalScorer.start(model, chosen, job);
      chosen = { ...options, device: scorer.device.provider, precision: scorer.device.precision };
      return scorer;
    },
  };
}
