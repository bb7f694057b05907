import { createBirpc, type ChannelOptions } from 'birpc';
import { codeOf, messageOf, UserError, type ErrorCode } from '../domain/errors';
import type { Job, Progress } from '../domain/job';
import type { Notice } from './notices';

export interface Request {
  name: string;
  params: unknown;
  /** The open editor that the request is about. The host sets it, never a webview. */
  editor?: string;
  fromView?: boolean;
}

/** Errors do not survive a webview's messages, so a failure travels as a value. */
type Outcome =
  { result: unknown } | { failure: { name: string; message: string; code?: ErrorCode; stack?: string } };

interface ServerSide {
  request: (id: number, request: Request) => Promise<Outcome>;
  cancel: (id: number) => void;
}

interface ClientSide {
  progress: (id: number, progress: Progress) => void;
  notice: (notice: Notice) => void;
}

export interface Server {
  notify: (notice: Notice) => void;
  /** Cancels what is still running. */
  close: () => void;
}

export interface Client {
  request: (request: Request, job?: Partial<Job>) => Promise<unknown>;
  /** Fails what is still waiting. */
  close: (cause: Error) => void;
}

const progressMilliseconds = 100;

export function serve(
  channel: ChannelOptions,
  answer: (request: Request, job: Job) => Promise<unknown>,
): Server {
  const running = new Map<number, AbortController>();
  const rpc = createBirpc<ClientSide, ServerSide>(
    {
      async request(id, request) {
        const controller = new AbortController();
        running.set(id, controller);
        let last = { time: 0, stage: '' };
        const report = (progress: Progress): void => {
          if (Date.now() - last.time < progressMilliseconds && progress.stage === last.stage) return;
          last = { time: Date.now(), stage: progress.stage };
          void rpc.progress(id, progress);
        };
        try {
          return { result: await answer(request, { signal: controller.signal, report }) };
        } catch (error) {
          const { name, stack } = error instanceof Error ? error : new Error();
          return {
            failure: {
              name: controller.signal.aborted ? 'AbortError' : name,
              message: messageOf(error),
              code: codeOf(error),
              stack,
            },
          };
        } finally {
          running.delete(id);
        }
      },
      cancel: (id) => running.get(id)?.abort(),
    },
    { ...channel, eventNames: ['progress', 'notice'], timeout: -1 },
  );
  return {
    notify: (notice) => void rpc.notice(notice),
    close: () => running.forEach((controller) => controller.abort()),
  };
}

export function connect(channel: ChannelOptions, onNotice: (notice: Notice) => void): Client {
  const reporters = new Map<number, Job['report'] | undefined>();
  const rpc = createBirpc<ServerSide, ClientSide>(
    { progress: (id, progress) => reporters.get(id)?.(progress), notice: onNotice },
    { ...channel, eventNames: ['cancel'], timeout: -1 },
  );
  // A reloaded page must not reuse the numbers of its earlier self.
  let nextId = Date.now() * 1000;
  return {
    async request(request, { signal, report } = {}) {
      signal?.throwIfAborted();
      const id = nextId++;
      const cancel = (): void => void rpc.cancel(id);
      reporters.set(id, report);
      signal?.addEventListener('abort', cancel);
      try {
        const outcome = await rpc.request(id, request);
        if (!('failure' in outcome)) return outcome.result;
        throw Object.assign(
          outcome.failure.name === 'UserError' ? new UserError() : new Error(),
          outcome.failure,
        );
      } finally {
        reporters.delete(id);
        signal?.removeEventListener('abort', cancel);
      }
    },
    close: (cause) => rpc.$close(cause),
  };
}
