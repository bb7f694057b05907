import { LRUCache } from 'lru-cache';
import type { InferenceSession } from 'onnxruntime-node';
import { UserError } from '../../domain/errors';
import type { Job } from '../../domain/job';
import type { Matrix } from '../checkpoint/matrix';
import { openWeights } from '../checkpoint/open-weights';
import { causeOfFailure, outOfMemory } from '../devices/failures';
import { queryBlocks } from '../graphs/attention';
import { convertGraphs } from '../graphs/conversion';
import { checkTokenId, decoderGraph, embeddingTable } from '../graphs/decoder';
import type { Graph } from '../graphs/graph';
import { headGraph } from '../graphs/head';
import type { Patches } from '../images/patches';
import type { Model } from '../model';
import type { TokenTrie } from '../passes/token-trie';
import type { Runtime } from './provider-check';
import { openSession, runSession } from './session';
import { checkTensorSize } from './tensor-limit';
import { trieFeeder } from './trie-feeds';

export interface Network {
  /** Gives what the tower gives, with each caption's tokens before its row. */
  embedImage: (patches: Patches, captionIds: number[][]) => Promise<Float32Array>;
  /** Gives the score at each of the trie's reads. */
  score: (trie: TokenTrie, imageRows: (item: number) => Float32Array) => Promise<number[]>;
}

/** Beside its tower such a decoder is little of the work, and in 8 bits it would be most of the error. */
const narrowDecoder = 768;

function tokenLookup(table: Matrix): (id: number) => Float32Array {
  const rows = new LRUCache<number, Float32Array>({
    max: 8192,
    memoMethod(id) {
      checkTokenId(id, table);
      return table.read(id, 1);
    },
  });
  return (id) => rows.memo(id);
}

function joined(parts: Float32Array[]): Float32Array {
  if (parts.length === 1) return parts[0];
  const whole = new Float32Array(parts.reduce((sum, { length }) => sum + length, 0));
  let filled = 0;
  for (const part of parts) {
    whole.set(part, filled);
    filled += part.length;
  }
  return whole;
}

/** A request to end the process waits until the half-written gigabytes have been removed. */
async function convert(graphs: Graph[], { fingerprint }: Model, report: Job['report']): Promise<string[]> {
  const controller = new AbortController();
  const abort = (): void => controller.abort();
  process.on('SIGTERM', abort);
  try {
    return await convertGraphs(graphs, fingerprint, { signal: controller.signal, report });
  } finally {
    process.off('SIGTERM', abort);
    if (controller.signal.aborted) process.kill(process.pid);
  }
}

function explainLoadFailure(error: unknown): never {
  if (causeOfFailure(error) !== outOfMemory) throw error;
  throw new UserError(
    "The model does not fit in the device's free memory. Stop what else uses it, or choose the precision int8.",
  );
}

/** Converts the checkpoint unless that has been done, and puts it on the device. */
export async function loadNetwork(
  model: Model,
  runtime: Runtime,
  labelIds: number[],
  report: Job['report'],
): Promise<Network> {
  const { decoder: shape, vision } = model.architecture;
  // Stays open: tokens are looked up in the checkpoint itself.
  const { weights } = openWeights(model, shape);
  const keepsFloats = vision && runtime.decoder.integerProducts && shape.width < narrowDecoder;
  const graphs = [
    decoderGraph(weights, shape, keepsFloats ? { ...runtime.decoder, quantised: false } : runtime.decoder),
  ];
  if (vision) graphs.push(vision.graph(weights, runtime.tower));
  graphs.unshift(headGraph(weights, shape, model.protocol.head, labelIds));

  const sessions: InferenceSession[] = [];
  for (const path of await convert(graphs, model, report)) {
    report({ stage: 'Loading the model', done: sessions.length, total: graphs.length });
    sessions.push(await openSession(path, runtime.provider).catch(explainLoadFailure));
  }
  const [head, decoder, tower] = sessions;
  const feedsOf = trieFeeder(shape);
  const tokenRow = tokenLookup(embeddingTable(weights, shape));
  const worths = Object.values(model.protocol.labels);
  return {
    async embedImage(patches, captionIds) {
      const results: Float32Array[] = [];
      for (const { feeds, largestTensor } of vision?.runs(patches, runtime.tower) ?? []) {
        await checkTensorSize(runtime.provider, largestTensor);
        results.push(await runSession(tower, feeds));
      }
      const embedded = joined(results);
      if (captionIds.length === 0) return embedded;
      const rowLength = patches.columns * shape.width;
      return joined(
        captionIds.flatMap((ids, row) => [
          ...ids.map(tokenRow),
          embedded.subarray(row * rowLength, (row + 1) * rowLength),
        ]),
      );
    },
    async score(trie, imageRows) {
      const feeds = feedsOf(trie, (item) => (item < 0 ? imageRows(item) : tokenRow(item)));
      const [, tokens] = feeds.order;
      const logitsPerToken = (shape.heads * tokens) / queryBlocks(shape.heads);
      await checkTensorSize(runtime.provider, tokens * Math.max(logitsPerToken, shape.mlpWidth));
      const hidden = await runSession(decoder, feeds);
      const shares = await runSession(head, { hidden: [hidden, trie.reads.length, shape.width] });
      return trie.reads.map((_, read) => {
        // Some kernels turn NaN into a number on its way through the head.
        if (!hidden.subarray(read * shape.width, (read + 1) * shape.width).every(Number.isFinite)) return NaN;
        const score = worths.reduce((sum, worth, at) => sum + worth * shares[read * worths.length + at], 0);
        // A GPU's softmax can round to just over 1.
        return Math.min(1, score);
      });
    },
  };
}
