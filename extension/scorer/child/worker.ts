import { parentPort, workerData } from 'node:worker_threads';
import { createBirpc } from 'birpc';
import { modelOf, type ModelFiles } from '../model';
import { preparationFor } from './preparation';

createBirpc(preparationFor(modelOf(workerData as ModelFiles)), {
  post: (message) => parentPort?.postMessage(message),
  on: (listener) => parentPort?.on('message', listener),
});
