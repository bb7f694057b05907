import type { QwenVitShape } from '../checkpoint/architecture';
import { rotaryFrequencies } from '../checkpoint/decoder-shape';
import { RotaryTable, type Angles } from '../passes/rotary-table';
import { blockOrder, type TokenGrid } from './patches';

export interface WindowLayout extends Angles {
  windows: number;
  patchOfSeat: Int32Array;
  seatOfPatch: Int32Array;
  /** 1 where a window reaches past the image's edge. */
  emptySeats: Float32Array;
}

/** Qwen2.5-VL's patches attend within square windows. Padding those at the edge lets all run as one batch. */
export function layOutWindows({ rows, columns }: TokenGrid, shape: QwenVitShape): WindowLayout {
  const { merge, window } = shape;
  const cells = blockOrder(rows * merge, columns * merge, merge);
  const across = Math.ceil((columns * merge) / window);
  const windows = across * Math.ceil((rows * merge) / window);
  const seatOfPatch = Int32Array.from(cells, ([y, x]) => {
    const index = Math.floor(y / window) * across + Math.floor(x / window);
    return (index * window + (y % window)) * window + (x % window);
  });
  const patchOfSeat = new Int32Array(windows * window * window);
  const emptySeats = new Float32Array(patchOfSeat.length).fill(1);
  seatOfPatch.forEach((seat, patch) => {
    patchOfSeat[seat] = patch;
    emptySeats[seat] = 0;
  });
  const pairs = shape.width / shape.heads / 4;
  const frequencies = rotaryFrequencies(10000, pairs);
  const table = new RotaryTable([...frequencies, ...frequencies], [pairs, pairs]);
  const angles = table.anglesAt([cells.map(([y]) => y), cells.map(([, x]) => x)]);
  return { windows, patchOfSeat, seatOfPatch, emptySeats, ...angles };
}
