import { parentPort, workerData } from 'node:worker_threads';
import { createBirpc } from 'birpc';
import type { Model } from '../model';
import { preparationFor } from './preparation';

createBirpc(preparationFor(workerData as Model), {
  post: (message) => parentPort?.postMessage(message),
  on: (listener) => parentPort?.on('message', listener),
});
