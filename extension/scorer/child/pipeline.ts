import { createHash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { messageOf } from '../../domain/errors';
import type { ScoreOutcome } from '../../domain/score-set';
import { formatCount } from '../../domain/wording';
import type { Batch, BatchResult, Provider } from '../../protocol/scorer-child';
import { causeOfFailure } from '../devices/failures';
import type { Patches, TokenGrid } from '../images/patches';
import { picturesOf } from '../images/picture-files';
import type { Model } from '../model';
import { buildTrie, countTokens, planPasses, type PassCosts, type Prompt } from '../passes/token-trie';
import type { Network } from './network';
import type { Preparers } from './preparers';

/** Its grid counts the tokens of its captions too. */
interface Picture extends TokenGrid {
  patches: Patches;
  captionIds: number[][];
  transparent: boolean;
  embeddings?: Float32Array;
}

interface PictureRequest {
  /** What stands for the picture in a prompt. */
  item: number;
  picture: Promise<Picture>;
}

interface Task extends Prompt {
  tokens: number;
  pictures: Map<number, Picture>;
  finish: (outcome: ScoreOutcome) => void;
}

const pictureCacheBytes = 1 << 29;

/** Prepares batches as they arrive, and keeps the device busy with those that are ready. */
export class Pipeline {
  private readonly ready: Task[][] = [];
  private readonly recentPictures: LRUCache<string, PictureRequest>;
  private readonly costs: PassCosts;
  private lastItem = 0;
  private running = false;

  constructor(
    private readonly model: Model,
    private readonly network: Network,
    private readonly preparers: Preparers,
    provider: Provider,
  ) {
    const { width, mlpWidth, maxPositions } = model.architecture.decoder;
    const maxTokens = Math.min(model.protocol.maxTokens, maxPositions);
    this.costs = { overhead: provider === 'cpu' ? 32 : 512, breakEven: width + 1.5 * mlpWidth, maxTokens };
    // A picture of 13 tiles is the largest that the published protocols make.
    this.recentPictures = new LRUCache({
      max: Math.min(256, Math.ceil(pictureCacheBytes / (13 * 256 * width * 4))),
    });
  }

  async score({ rollouts, urgent, ...batch }: Batch): Promise<BatchResult> {
    const images = this.model.architecture.vision ? batch.images : [];
    const requests = picturesOf(images, this.model.protocol).map((files) => this.requestPicture(files));
    const items = requests.map(({ item }) => item);
    let prepared;
    try {
      prepared = await Promise.all([
        this.preparers.forText().prompts(rollouts, items),
        Promise.all(requests.map(({ picture }) => picture)),
      ]);
    } catch (error) {
      return { outcomes: rollouts.map(() => ({ error: messageOf(error) })), transparent: false };
    }
    const [prompts, shown] = prepared;
    const pictures = new Map(shown.map((picture, at) => [items[at], picture]));
    const tasks: Task[] = [];
    const outcomes = prompts.map(async (parts): Promise<ScoreOutcome> => {
      if ('error' in parts) return parts;
      const lengths = parts.map(({ items }) => countTokens(items, (item) => pictures.get(item) as Picture));
      const longest = Math.max(...lengths);
      if (longest > this.costs.maxTokens) {
        return {
          error: `The prompt has ${formatCount(longest)} tokens, over the limit of ${formatCount(this.costs.maxTokens)}.`,
        };
      }
      const results = await Promise.all(
        parts.map(
          (prompt, at) =>
            new Promise<ScoreOutcome>((finish) =>
              tasks.push({ ...prompt, tokens: lengths[at], pictures, finish }),
            ),
        ),
      );
      return results.find(({ error }) => error) ?? { scores: results.flatMap(({ scores }) => scores ?? []) };
    });
    if (urgent) this.ready.unshift(tasks);
    else this.ready.push(tasks);
    if (!this.running) void this.drain();
    return {
      outcomes: await Promise.all(outcomes),
      transparent: shown.some(({ transparent }) => transparent),
    };
  }

  private requestPicture(files: Uint8Array[]): PictureRequest {
    const key = files.map((file) => createHash('sha256').update(file).digest('hex')).join();
    const request = this.recentPictures.get(key) ?? {
      item: --this.lastItem,
      picture: this.preparePicture(files),
    };
    this.recentPictures.set(key, request);
    return request;
  }

  private async preparePicture(files: Uint8Array[]): Promise<Picture> {
    const { transparent, ...patches } = await this.preparers.forImages().patches(files);
    const { rows, columns, captions } = patches;
    const captionIds = captions ? await this.preparers.forText().captionIds(captions) : [];
    const grid = captions
      ? { rows: 1, columns: rows * columns + captionIds.flat().length }
      : { rows, columns };
    return { ...grid, patches, captionIds, transparent };
  }

  private async drain(): Promise<void> {
    this.running = true;
    while (this.ready.length > 0) {
      // Short prompts of several questions can share a pass, and with it their system prompt.
      const tasks: Task[] = [];
      while (
        this.ready.length > 0 &&
        tasks.reduce((sum, { tokens }) => sum + tokens, 0) < 16 * this.costs.overhead
      ) {
        tasks.push(...(this.ready.shift() ?? []));
      }
      const pictures = new Map(tasks.flatMap((task) => [...task.pictures]));
      const pictureOf = (item: number): Picture => pictures.get(item) as Picture;
      for (const pass of planPasses(tasks, pictureOf, this.costs)) await this.runPass(pass, pictureOf);
    }
    this.running = false;
  }

  private async runPass(tasks: Task[], pictureOf: (item: number) => Picture): Promise<void> {
    const trie = buildTrie(tasks, pictureOf, this.model.architecture.decoder.axes !== undefined);
    let failure: string | undefined;
    let scores: number[] = [];
    try {
      for (const picture of trie.items.filter((item) => item < 0).map(pictureOf)) {
        picture.embeddings ??= await this.network.embedImage(picture.patches, picture.captionIds);
        picture.patches.bytes = new Uint8Array();
      }
      scores = await this.network.score(trie, (item) => pictureOf(item).embeddings as Float32Array);
      if (!scores.every(Number.isFinite))
        failure = 'The model gave a value that is not finite. Try the precision fp32.';
    } catch (error) {
      // A device that fails on one token is broken. That failure ends the process, and the parent starts another.
      await this.network.score(
        buildTrie([{ items: [0], reads: [0] }], pictureOf, false),
        () => new Float32Array(),
      );
      failure = `The model could not be run on it: ${causeOfFailure(error)}.`;
    }
    if (failure === undefined) {
      for (const { reads, finish } of tasks) finish({ scores: scores.splice(0, reads.length) });
    } else if (tasks.length === 1) tasks[0].finish({ error: failure });
    // Alone, a prompt needs less memory, and another's NaN cannot reach it.
    else for (const task of tasks) await this.runPass([task], pictureOf);
  }
}
