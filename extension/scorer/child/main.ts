import { createBirpc } from 'birpc';

import type { ScorerChild, ScorerParent } from '../../protocol/scorer-child';
import { modelOf, type ModelFiles } from '../model';
import { loadNetwork } from './network';
import { Pipeline } from './pipeline';
import { startPreparers } from './preparers';
import { checkProvider, type Runtime } from './provider-check';

let runtime: Runtime;
let pipeline: Pipeline;

const calls: ScorerChild<ModelFiles> = {
  async useProvider(provider, precision, mustBeFast) {
    runtime = await checkProvider(provider, precision, mustBeFast);
  },
  async load(files) {
    const model = modelOf(files);
    const preparers = startPreparers(model, runtime.provider);

    const network = await loadNetwork(
      model,
      runtime,
      await preparers.forText().labelIds(),
      (progress) => void parent.report.asEvent(progress),
    );
    pipeline = new Pipeline(model, network, preparers, runtime.provider);
  },
  score: (batch) => pipeline.score(batch),
};

const parent = createBirpc<ScorerParent, ScorerChild<ModelFiles>>(calls, {
  post: (message) => process.send?.(message),
  on: (listener) => process.on('message', listener),
});

// Nothing here needs saving, and an orderly exit would wait for the device and the workers.
process.on('disconnect', () => process.kill(process.pid));
// Ctrl+C reaches the whole process group. The parent decides what it means.
process.on('SIGINT', () => undefined);
