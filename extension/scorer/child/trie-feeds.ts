import type { DecoderShape } from '../checkpoint/decoder-shape';
import { range } from '../checkpoint/matrix';
import { tokenMultiple } from '../graphs/attention';
import type { Feeds } from '../graphs/graph';
import { RotaryTable } from '../passes/rotary-table';
import type { TokenTrie } from '../passes/token-trie';

/** Gives a function that makes the decoder's inputs. `rowsOf` embeds a token, or a whole image as its tower does. */
export function trieFeeder(
  shape: DecoderShape,
): (trie: TokenTrie, rowsOf: (item: number) => Float32Array) => Feeds {
  const rotary = new RotaryTable(shape.frequencies, shape.axes);
  // Passes run one at a time, and fresh memory of this size costs more than filling it.
  let buffer = new Float32Array();
  return ({ items, last, positions, reads }, rowsOf) => {
    const tokens = Math.ceil(last.length / tokenMultiple) * tokenMultiple;
    const [planes, size] = [1 + shape.imageLayers, tokens * shape.width];
    if (buffer.length < planes * size) buffer = new Float32Array(planes * size);
    const [embeddings, ...features] = range(planes).map((plane) =>
      buffer.subarray(plane * size, (plane + 1) * size),
    );
    buffer.fill(0, last.length * shape.width, planes * size);
    let filled = 0;
    for (const item of items) {
      const rows = rowsOf(item);
      const length = item < 0 ? rows.length / planes : rows.length;
      for (let plane = 0; plane * length < rows.length; plane++)
        buffer.set(rows.subarray(plane * length, (plane + 1) * length), plane * size + filled);
      filled += length;
    }
    // A token of padding sees only itself.
    const order = new Float32Array(tokens).map((_, at) => at);
    const lasts = order.slice();
    lasts.set(last);
    const padding = Array<number>(tokens - last.length).fill(0);
    const { cosines, sines } = rotary.anglesAt(positions.map((axis) => axis.concat(padding)));
    return {
      embeddings: [embeddings, tokens, shape.width],
      ...Object.fromEntries(
        features.map((rows, layer) => [`imageFeatures${layer}`, [rows, tokens, shape.width]]),
      ),
      cosines: [cosines, tokens, shape.headSize / 2],
      sines: [sines, tokens, shape.headSize / 2],
      order: [order, tokens],
      last: [lasts, tokens],
      reads: [Int32Array.from(reads), reads.length],
    };
  };
}
