import { resolve } from 'node:path';
import { indexContent, type ContentIndex } from '../corpus/content-index';
import type { Corpus } from '../corpus/corpus';
import { ImageFinder } from '../corpus/images/image-finder';
import { checkNotEmpty, indexCorpus } from '../corpus/indexing';
import { quoteValue } from '../domain/filter-syntax';
import { unwatchedJob, type Job } from '../domain/job';
import type { DatasetOptions } from '../protocol/views';
import { ShownRollouts } from './browse/shown-rollouts';
import { readFieldMaps } from './formats/field-maps';
import { ImageDigests } from './image-digests';
import { SharedWork } from './shared-work';
import type { Workbench } from './workbench';

export const defaultOptions: DatasetOptions = { blind: false, threshold: 0.5, imageFolders: [] };

/** A data set as it stood at one moment, with the project that it is seen through. */
export class Dataset {
  /** Indexes of the step columns, by the name that the filter `set:NAME` knows them by. */
  readonly stepSets = new Map<string, ArrayLike<number>>();
  private readonly contentIndex: SharedWork<ContentIndex>;
  private readonly derivations = new Map<unknown, { revision: unknown; value: unknown }>();
  private finder?: { folders: string[]; finder: ImageFinder };
  private readonly digests = new WeakMap<ImageFinder, ImageDigests>();

  constructor(
    readonly workbench: Workbench,
    /** The files and folders that the user opened. */
    readonly paths: readonly string[],
    readonly corpus: Corpus,
    /** Shared with the editor, which changes them in place. */
    readonly options: DatasetOptions,
    closed = unwatchedJob.signal,
    /** Shared with the editor, which outlives a snapshot. */
    readonly shown = new ShownRollouts(),
  ) {
    this.contentIndex = new SharedWork((job) => indexContent(corpus, job), closed);
  }

  /** The files that no output may replace. */
  get inputs(): string[] {
    return this.corpus.files.map((file) => file.path);
  }

  /** What `derive` makes of this snapshot. It is made once, and again whenever `revision` differs from the last. */
  derived<Value>(derive: (dataset: Dataset) => Value, revision?: string | number): Value {
    let entry = this.derivations.get(derive);
    if (!entry || entry.revision !== revision)
      this.derivations.set(derive, (entry = { revision, value: derive(this) }));
    return entry.value as Value;
  }

  /** Parses every row the first time, and is cached on disk after that. */
  content(job: Job): Promise<ContentIndex> {
    return this.contentIndex.get(job);
  }

  get contentIfReady(): ContentIndex | undefined {
    return this.contentIndex.result;
  }

  get images(): ImageFinder {
    const folders = this.options.imageFolders;
    if (this.finder?.folders !== folders) {
      this.finder = {
        folders,
        finder: new ImageFinder(folders, async () => (await this.content(unwatchedJob)).imagePaths),
      };
    }
    return this.finder.finder;
  }

  /** Other image folders may hold other images, so they begin afresh. */
  get imageDigests(): ImageDigests {
    const { images } = this;
    const digests =
      this.digests.get(images) ?? new ImageDigests(this.corpus, images, () => this.contentIfReady?.questions);
    this.digests.set(images, digests);
    return digests;
  }

  /** Returns the filter that shows exactly these steps, as a table's cell or a chart's bar may want. */
  nameSteps(name: string, steps: ArrayLike<number>): string {
    this.stepSets.set(name, steps);
    return `set:${quoteValue(name)}`;
  }
}

export async function openDataset(
  workbench: Workbench,
  paths: readonly string[],
  job: Job,
  options: Partial<DatasetOptions> = {},
): Promise<Dataset> {
  const corpus = await indexCorpus(paths, job, undefined, readFieldMaps(workbench));
  checkNotEmpty(corpus);
  return new Dataset(
    workbench,
    paths.map((path) => resolve(path)),
    corpus,
    { ...defaultOptions, ...options },
    job.signal,
  );
}
