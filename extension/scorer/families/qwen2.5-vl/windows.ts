import type { Feeds } from '../../graphs/graph';
import type { TokenGrid } from '../../images/patches';
import { cellsOf } from '../qwen-images';
import type { QwenVitShape } from './tower';

/** Qwen2.5-VL's patches attend within square windows. Padding those at the edge lets all run as one batch. */
export function windowFeeds({ rows, columns }: TokenGrid, shape: QwenVitShape): Feeds {
  const { merge, window } = shape;
  const cells = cellsOf({ rows, columns }, shape);
  const across = Math.ceil((columns * merge) / window);
  const windows = across * Math.ceil((rows * merge) / window);
  const seatOfPatch = Int32Array.from(cells, ([y, x]) => {
    const index = Math.floor(y / window) * across + Math.floor(x / window);
    return (index * window + (y % window)) * window + (x % window);
  });
  const patchOfSeat = new Int32Array(windows * window * window);
  // 1 where a window reaches past the image's edge.
  const emptySeats = new Float32Array(patchOfSeat.length).fill(1);
  seatOfPatch.forEach((seat, patch) => {
    patchOfSeat[seat] = patch;
    emptySeats[seat] = 0;
  });
  return {
    patchOfSeat: [patchOfSeat, windows, window ** 2],
    seatOfPatch: [seatOfPatch, cells.length],
    emptySeats: [emptySeats, windows, window ** 2],
  };
}
