import { messageOf, UserError } from '../domain/errors';
import type { Job } from '../domain/job';
import type { Batch, BatchResult, Precision, Provider } from '../protocol/scorer-child';
import type { Device, Scorer } from './backend';
import { cudaEnvironment } from './devices/cuda-libraries';
import { causeOfFailure } from './devices/failures';
import { gpuProviders, providerNames } from './devices/providers';
import { filesOf, type Model } from './model';
import { ScorerProcess } from './scorer-process';

export interface ScorerOptions {
  device: 'auto' | 'gpu' | Provider;
  /** Without one, fp16 on a GPU and fp32 on the CPU. */
  precision?: Precision;
  cudaFolder?: string;
  nodePath?: string;
}

/** Runs `work`, and ends the process if that fails or is cancelled. */
async function orStop(child: ScorerProcess, { signal }: Job, work: Promise<void>): Promise<void> {
  const cancel = (): void => child.stop(signal.reason as Error);
  signal.addEventListener('abort', cancel);
  try {
    await work;
  } catch (error) {
    child.stop();
    signal.throwIfAborted();
    throw error instanceof UserError ? error : new UserError(messageOf(error));
  } finally {
    signal.removeEventListener('abort', cancel);
  }
}

/** A model on a device, in a process of its own. */
export class LocalScorer implements Scorer {
  readonly device: Device & { provider: Provider; precision: Precision };
  readonly identity: unknown;
  readonly variant: string;
  readonly seesImages: boolean;

  private constructor(
    model: Model,
    provider: Provider,
    precision: Precision,
    refusals: string[],
    private readonly child: ScorerProcess,
  ) {
    const onCpu = provider === 'cpu';
    const name = `${onCpu ? '' : 'GPU through '}${providerNames[provider]}, ${precision}`;
    this.device = { name, onCpu, refusals, provider, precision };
    this.identity = [model.fingerprint, precision];
    this.variant = precision;
    this.seesImages = model.architecture.vision !== undefined;
  }

  /** Each provider is tried in a fresh process, since a driver that fails may take its process along. */
  static async start(model: Model, options: ScorerOptions, job: Job): Promise<LocalScorer> {
    const { device, cudaFolder, nodePath } = options;
    const gpus = gpuProviders();
    const providers: Provider[] =
      device === 'cpu' ? [] : gpus.filter((gpu) => device === 'auto' || device === 'gpu' || device === gpu);
    const refusals =
      device !== 'cpu' && providers.length === 0 ? ['This platform has no such GPU provider.'] : [];
    if (device === 'cpu' || device === 'auto') providers.push('cpu');

    for (const provider of providers) {
      job.signal.throwIfAborted();
      job.report({ stage: `Checking ${providerNames[provider]}`, done: 0, total: 0 });
      const precision = options.precision ?? (provider === 'cpu' ? 'fp32' : 'fp16');
      let child: ScorerProcess | undefined;
      try {
        const env = provider === 'cuda' ? await cudaEnvironment(cudaFolder) : {};
        child = new ScorerProcess({ env, nodePath, report: job.report });
        await orStop(child, job, child.calls.useProvider(provider, precision, device === 'auto'));
      } catch (error) {
        if (provider === 'cpu' || job.signal.aborted) throw error;
        refusals.push(`${providerNames[provider]}: ${causeOfFailure(error, child?.log)}.`);
        continue;
      }
      await orStop(child, job, child.calls.load(filesOf(model)));
      return new LocalScorer(model, provider, precision, refusals, child);
    }
    throw new UserError(`No GPU can be used. ${refusals.join(' ')}`);
  }

  get alive(): boolean {
    return this.child.alive;
  }

  /** Enough that the next images are ready when the device is. */
  get lookahead(): number {
    return this.device.provider === 'cpu' ? 3 : 24;
  }

  score(batch: Batch): Promise<BatchResult> {
    return this.child.calls.score(batch);
  }

  close(): void {
    this.child.stop();
  }
}
