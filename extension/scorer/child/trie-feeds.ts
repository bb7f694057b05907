import type { DecoderShape } from '../checkpoint/decoder-shape';
import { tokenMultiple } from '../graphs/attention';
import { RotaryTable } from '../passes/rotary-table';
import type { TokenTrie } from '../passes/token-trie';
import type { Feeds } from './session';

/** Gives a function that makes the decoder's inputs. `rowsOf` embeds a token or a whole image. */
export function trieFeeder(
  shape: DecoderShape,
): (trie: TokenTrie, rowsOf: (item: number) => Float32Array) => Feeds {
  const rotary = new RotaryTable(shape.frequencies, shape.sections);
  // Passes run one at a time, and fresh memory of this size costs more than filling it.
  let buffer = new Float32Array();
  return ({ items, last, positions, reads }, rowsOf) => {
    const tokens = Math.ceil(last.length / tokenMultiple) * tokenMultiple;
    if (buffer.length < tokens * shape.width) buffer = new Float32Array(tokens * shape.width);
    const embeddings = buffer.subarray(0, tokens * shape.width);
    let filled = 0;
    for (const item of items) {
      const rows = rowsOf(item);
      embeddings.set(rows, filled);
      filled += rows.length;
    }
    embeddings.fill(0, filled);
    // A token of padding sees only itself.
    const order = new Float32Array(tokens).map((_, at) => at);
    const lasts = order.slice();
    lasts.set(last);
    const padding = Array<number>(tokens - last.length).fill(0);
    const { cosines, sines } = rotary.anglesAt(positions.map((axis) => axis.concat(padding)));
    return {
      embeddings: [embeddings, tokens, shape.width],
      cosines: [cosines, tokens, shape.headSize / 2],
      sines: [sines, tokens, shape.headSize / 2],
      order: [order, tokens],
      last: [lasts, tokens],
      reads: [Int32Array.from(reads), reads.length],
    };
  };
}
