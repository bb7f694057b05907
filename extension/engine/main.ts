// The engine is a thread of the extension host that does all the work, so that the host itself never stalls.
import { parentPort, workerData } from 'node:worker_threads';
import { applyProxySettings } from '../platform/proxy-settings';
import type { EngineStart } from '../protocol/calls/workspace';
import { serve } from '../protocol/channel';
import { dispatch } from './dispatch';
import { Session } from './session';

const start = workerData as EngineStart;
applyProxySettings(start.proxy);

const server = serve(
  {
    post: (message) => parentPort?.postMessage(message),
    on: (listener) => parentPort?.on('message', listener),
  },
  (request, job) => dispatch(session, request, job),
);
const session: Session = new Session(start, server.notify);

// A forgotten promise in a background job must not end the thread that saves labels.
process.on('unhandledRejection', (error) => console.error(error));
