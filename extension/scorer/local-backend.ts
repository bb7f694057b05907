import type { Backend } from './backend';
import { readAdapterConfig } from './checkpoint/adapter-config';
import { adapterFiles } from './checkpoint/checkpoint-files';
import { Safetensors } from './checkpoint/safetensors';
import { hubIdOf } from './hub/adapter-base';
import { LocalScorer, type ScorerOptions } from './local-scorer';
import type { Model } from './model';
import { maxLoraRank, serveCommand, type ModelToServe } from './server/serve-command';

/** Undefined where vLLM would not compute all of the adapter. */
function servedAdapter(folder: string, base: string): ModelToServe['lora'] {
  const { r = 0, rank_pattern: ranks } = readAdapterConfig(folder) ?? {};
  const rank = Math.max(r, ...Object.values(ranks ?? {}));
  const weights = new Safetensors(folder, [adapterFiles.weights]);
  weights.close();
  if (rank > maxLoraRank || !weights.names.every((name) => /\.lora_[AB]\.weight$/.test(name)))
    return undefined;
  const changesTower = weights.names.some((name) =>
    /\.(visual|vision_\w+|connector|multi_modal_projector|mlp1)\./.test(name),
  );
  return { base: hubIdOf(base) ?? base, rank, changesTower };
}

function serveLine({ folder, base, architecture, protocol }: Model): string | undefined {
  const lora = base === undefined ? undefined : servedAdapter(folder, base);
  if (base !== undefined && !lora) return undefined;
  return serveCommand(
    { model: hubIdOf(folder) ?? folder, lora, imageOpening: architecture.vision?.brackets[0] },
    protocol,
  );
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
