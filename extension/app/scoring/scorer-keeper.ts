import type { Job } from '../../domain/job';
import type { Backend, Device, Scorer } from '../../scorer/backend';
import { SharedWork } from '../shared-work';

const idleMilliseconds = 5 * 60_000;

/** Keeps one model loaded for all the jobs that use it, starts it again after a crash, and frees the GPU when idle. */
export class ScorerKeeper {
  private loading?: { work: SharedWork<Scorer>; controller: AbortController };
  private users = 0;
  private idle?: NodeJS.Timeout;
  /** The device of the first start, which also says why no better one is in use. */
  device?: Device;

  constructor(
    readonly backend: Backend,
    private readonly onUnload?: () => void,
  ) {}

  get busy(): boolean {
    return this.users > 0;
  }

  get loaded(): boolean {
    return this.loading?.work.result?.alive ?? false;
  }

  /** Holds the model for the length of `work`, which asks for it as often as it needs. */
  async use<Result>(job: Job, work: (scorer: () => Promise<Scorer>) => Promise<Result>): Promise<Result> {
    this.users++;
    clearTimeout(this.idle);
    try {
      return await work(() => this.get(job));
    } finally {
      // What was sent ahead could keep a CPU busy for minutes after a cancel, and so could a conversion.
      const stop = job.signal.aborted && (!this.loaded || this.device?.onCpu);
      if (--this.users === 0 && stop) this.unload();
      else if (this.users === 0) this.idle = setTimeout(() => this.unload(), idleMilliseconds).unref();
    }
  }

  unload(): void {
    this.loading?.controller.abort();
    this.loading?.work.result?.close();
    this.loading = undefined;
    this.onUnload?.();
  }

  private get(job: Job): Promise<Scorer> {
    if (!this.loading || this.loading.work.result?.alive === false) {
      const start = async (shared: Job): Promise<Scorer> => {
        const scorer = await this.backend.start(shared);
        this.device ??= scorer.device;
        return scorer;
      };
      const controller = new AbortController();
      this.loading = { controller, work: new SharedWork(start, controller.signal) };
    }
    return this.loading.work.get(job);
  }
}
