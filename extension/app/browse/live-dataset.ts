import { setTimeout as sleep } from 'node:timers/promises';
import type { Corpus } from '../../corpus/corpus';
import { listDataFiles } from '../../corpus/data-files';
import { fileState } from '../../corpus/file-state';
import { checkNotEmpty, indexCorpus } from '../../corpus/indexing';
import { codeOf, messageOf, UserError } from '../../domain/errors';
import { unwatchedJob, type Progress } from '../../domain/job';
import type { Topic } from '../../protocol/notices';
import type { DatasetOptions } from '../../protocol/views';
import { Dataset } from '../dataset';
import { fieldMapsPath, readFieldMaps } from '../formats/field-maps';
import { addSampleScores } from '../sample';
import { waitFor } from '../shared-work';
import type { Workbench } from '../workbench';
import { Listing } from './listing';
import { ShownRollouts } from './shown-rollouts';
import { unlessProjectFails } from '../project-failure';

/** Each partial snapshot copies the index so far. */
const partialMilliseconds = 3000;

/** The first rollout is drawn before the slower index takes the engine's time. */
const contentDelayMilliseconds = 1000;

/** An open editor's data set, which follows its files as they change. */
export class LiveDataset {
  /** The latest snapshot. While the first indexing runs, it holds the rows so far. */
  current?: Dataset;
  indexing?: Progress;
  readonly shown = new ShownRollouts();
  stopped = false;
  error?: UserError;
  private whole = false;
  private loading?: { done: Promise<void>; controller: AbortController };
  private readonly lifetime = new AbortController();
  private seenFiles = '';
  private list?: { key: string; listing: Listing };
  /** The last list that had rows to show. It stays while the next is worked out, or if that fails. */
  private listed?: Listing;

  constructor(
    readonly workbench: Workbench,
    readonly paths: readonly string[],
    readonly options: DatasetOptions,
    readonly notify: (topic: Topic) => void,
  ) {
    this.reload();
  }

  get listing(): Listing {
    if (!this.listed) throw new UserError('The list is not ready yet.');
    return this.listed;
  }

  get isWhole(): boolean {
    return this.whole;
  }

  /** Polling, unlike change events, also works on network file systems and outside the workspace. */
  followFiles(): void {
    if (!this.loading && !this.stopped && this.describeFiles() !== this.seenFiles) this.reload();
  }

  /** The whole data set, as its files are now. */
  async ready(signal: AbortSignal): Promise<Dataset> {
    this.followFiles();
    const dataset = await this.settled(signal);
    if (!this.whole)
      throw new UserError(
        'Indexing was cancelled, so only a part of the data set is known. Resume it first.',
      );
    return dataset;
  }

  /** What there is once indexing has ended or been cancelled. */
  async settled(signal: AbortSignal): Promise<Dataset> {
    if (this.loading) await waitFor(this.loading.done, signal);
    if (this.error || !this.current)
      throw this.error ?? new UserError('Indexing was cancelled. Resume it first.');
    return this.current;
  }

  async query(
    query: { filter: string; sort: string; edition: number },
    signal: AbortSignal,
  ): Promise<Listing> {
    const plain = query.filter.trim() === '' && query.sort === 'file';
    const dataset = this.current && (plain || this.whole) ? this.current : await this.settled(signal);
    const { alpha, lowMcCutoff } = this.workbench.settings;
    const { threshold, scoreSet } = this.options;
    const key = JSON.stringify([
      query.filter,
      query.sort,
      query.edition,
      alpha,
      lowMcCutoff,
      threshold,
      scoreSet,
    ]);
    if (this.list?.key !== key || this.list.listing.dataset !== dataset) {
      this.list?.listing.cancel();
      this.list = { key, listing: new Listing(dataset, query.filter, query.sort, () => this.notify('list')) };
    }
    const { listing } = this.list;
    await waitFor(listing.started, signal);
    listing.throwIfFailed();
    if (listing === this.list?.listing) this.listed = listing;
    return listing;
  }

  configure(changes: Partial<DatasetOptions>): void {
    // The order of a list that was built outside blind mode would give scores away.
    if (changes.blind && !this.options.blind) this.dropList();
    Object.assign(this.options, changes);
    if (changes.imageFolders) this.notify('images');
    this.notify('dataset');
  }

  reload(): void {
    if (this.loading) return;
    this.seenFiles = this.describeFiles();
    this.stopped = false;
    const controller = new AbortController();
    const done = this.load(controller.signal)
      .then(
        () => (this.error = undefined),
        (error: unknown) => {
          this.stopped = controller.signal.aborted;
          this.error = this.stopped ? undefined : new UserError(messageOf(error), codeOf(error));
        },
      )
      .then(() => {
        this.loading = this.indexing = undefined;
        this.notify('dataset');
      });
    this.loading = { done, controller };
  }

  cancelIndexing(): void {
    this.loading?.controller.abort();
  }

  close(): void {
    this.cancelIndexing();
    this.dropList();
    this.lifetime.abort();
  }

  private snapshot(corpus: Corpus): Dataset {
    return new Dataset(this.workbench, this.paths, corpus, this.options, this.lifetime.signal, this.shown);
  }

  private dropList(): void {
    this.list?.listing.cancel();
    this.list = this.listed = undefined;
  }

  private async load(signal: AbortSignal): Promise<void> {
    let due = 0;
    const report = (progress: Progress): void => {
      this.indexing = progress;
      this.notify('indexing');
    };
    const showPartial = (soFar: () => Corpus): void => {
      if (this.whole || Date.now() < due) return;
      const partial = soFar();
      if (partial.rowCount === 0) return;
      this.current = this.snapshot(partial);
      due = Date.now() + partialMilliseconds;
      this.notify('dataset');
    };
    const corpus = await indexCorpus(
      this.paths,
      { signal, report },
      showPartial,
      readFieldMaps(this.workbench),
    );
    checkNotEmpty(corpus);
    const dataset = this.snapshot(corpus);
    this.current = dataset;
    this.whole = true;
    unlessProjectFails(() => addSampleScores(dataset));
    // Label filters, siblings and progress all need it. Whoever asks first is told of a failure.
    sleep(contentDelayMilliseconds, undefined, { signal: this.lifetime.signal, ref: false })
      .then(() => (dataset === this.current ? dataset.content(unwatchedJob) : undefined))
      .then(
        () => this.notify('content'),
        () => undefined,
      );
  }

  private describeFiles(): string {
    try {
      return [...listDataFiles(this.paths), fieldMapsPath(this.workbench)]
        .map((path) => `${path} ${fileState(path)?.signature}`)
        .join('\n');
    } catch (error) {
      return messageOf(error);
    }
  }
}
