import type { ContentIndex } from '../../corpus/content-index';
import { loadImage } from '../../corpus/images/image-bytes';
import type { ImageFile } from '../../corpus/images/places';
import type { RolloutId } from '../../domain/rollout';
import type { Batch } from '../../protocol/scorer-child';
import type { Dataset } from '../dataset';

export interface Shard {
  index: number;
  count: number;
}

/** Rows of one question. */
export interface Turn {
  rows: number[];
  urgent: boolean;
}

/** Bounds a message, and the work that a crash can cost. */
const maxBatchRollouts = 64;

/** By the question's content, so every job agrees whatever its order of files. Shard N of N is shard 0. */
export function rowsOfShard(
  rows: Uint32Array,
  { questions }: ContentIndex,
  { index, count }: Shard,
): Uint32Array {
  return rows.filter((row) => parseInt(questions.at(row).slice(0, 8), 16) % count === index % count);
}

/** The rows that wait for a score, handed out question by question. */
export class WaitingRows {
  private readonly waiting: Uint8Array;
  private next = 0;

  constructor(
    private readonly dataset: Dataset,
    private readonly content: ContentIndex,
    private readonly rows: Uint32Array,
  ) {
    this.waiting = new Uint8Array(dataset.corpus.rowCount);
    for (const row of rows) this.waiting[row] = 1;
  }

  /** The question of `focus` goes first, if it still waits. */
  take(focus?: RolloutId): Turn | undefined {
    const { waiting } = this;
    const { corpus } = this.dataset;
    const { ids, questions } = this.content;
    const shown = ids.rowsOf(focus ?? '').find((row) => waiting[row]);
    while (this.next < this.rows.length && !waiting[this.rows[this.next]]) this.next++;
    const first = shown ?? this.rows.at(this.next);
    if (first === undefined) return undefined;
    // In another file, the same path can name another image.
    const siblings = questions
      .rowsOf(questions.at(first))
      .filter((row) => row !== first && waiting[row] && corpus.fileOf(row) === corpus.fileOf(first));
    const rows = [first, ...siblings.slice(0, maxBatchRollouts - 1)];
    for (const row of rows) waiting[row] = 0;
    return { rows, urgent: shown !== undefined };
  }
}

/** Reads rows of one question. Gives the cause where one of its images cannot be had. */
export async function readBatch(
  { corpus, images: finder, imageDigests }: Dataset,
  rows: number[],
  withImages: boolean,
): Promise<(Batch & { imageDigest?: string }) | string> {
  const rollouts = rows.map((row) => corpus.read(row));
  const [first] = rollouts;
  const images: Uint8Array[] = [];
  const files: ImageFile[] = [];
  for (const [index, path] of withImages ? first.images.entries() : []) {
    const found = await finder.find(first, index, corpus.fileOf(rows[0]));
    const image = 'file' in found ? await loadImage(found.file) : found;
    if ('cause' in image) return `The image ${path} cannot be used. ${image.cause}`;
    images.push(image.bytes);
    if ('file' in found) files.push(found.file);
  }
  return {
    images,
    imageDigest: withImages ? imageDigests.record(rows, first, files, images) : undefined,
    rollouts: rollouts.map(({ question, steps }) => ({ question, steps: steps.map(({ text }) => text) })),
  };
}
