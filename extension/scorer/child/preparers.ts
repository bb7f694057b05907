import { availableParallelism } from 'node:os';
import { Worker } from 'node:worker_threads';
import { createBirpc, type BirpcReturn } from 'birpc';
// With glibc, the main thread must load sharp before any worker does.
import 'sharp';
import { bundlePath } from '../../platform/folders';
import type { Provider } from '../../protocol/scorer-child';
import { filesOf, type Model } from '../model';
import type { Preparation } from './preparation';

type Preparer = BirpcReturn<Preparation>;

/** Calls are dealt out in turn and at once, because this thread hears nothing while the device works. */
export interface Preparers {
  forText: () => Preparer;
  forImages: () => Preparer;
}

function startPreparer(model: Model): Preparer {
  const worker = new Worker(bundlePath('scorer-worker.js'), { workerData: filesOf(model) });
  return createBirpc<Preparation>(
    {},
    {
      post: (message) => worker.postMessage(message),
      on: (listener) => worker.on('message', listener),
      timeout: -1,
    },
  );
}

function inTurn(preparers: Preparer[]): () => Preparer {
  let turn = 0;
  return () => preparers[turn++ % preparers.length];
}

export function startPreparers(model: Model, provider: Provider): Preparers {
  const text = startPreparer(model);
  // The CPU is slower than one preparer, and needs its cores. A GPU can keep several busy.
  const more = provider === 'cpu' || !model.architecture.vision ? 0 : Math.min(6, availableParallelism() - 2);
  const images = more > 0 ? Array.from({ length: more }, () => startPreparer(model)) : [text];
  return { forText: () => text, forImages: inTurn(images) };
}
