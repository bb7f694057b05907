import type { Feeds } from '../../graphs/graph';
import type { TokenGrid } from '../../images/patches';
import { cellsOf } from '../qwen-images';
import type { Qwen3VitShape } from './tower';

/** The two entries of a table's side that a patch lies between, each with its share. The corners coincide. */
function neighbours(at: number, patches: number, side: number): [entry: number, share: number][] {
  const place = Math.fround((at * (side - 1)) / Math.max(1, patches - 1));
  const before = Math.floor(place);
  return [
    [before, 1 - (place - before)],
    [Math.min(before + 1, side - 1), place - before],
  ];
}

/** The square table of learnt positions is stretched over the image, so each patch mixes four entries. */
export function positionFeeds(grid: TokenGrid, shape: Qwen3VitShape): Feeds {
  const side = Math.floor(Math.sqrt(shape.positions));
  const cells = cellsOf(grid, shape);
  const entries = new Int32Array(4 * cells.length);
  const shares = new Float32Array(entries.length);
  let out = 0;
  for (const [y, x] of cells) {
    for (const [row, rowShare] of neighbours(y, grid.rows * shape.merge, side)) {
      for (const [column, columnShare] of neighbours(x, grid.columns * shape.merge, side)) {
        entries[out] = row * side + column;
        shares[out++] = rowShare * columnShare;
      }
    }
  }
  return { positionEntries: [entries, cells.length, 4], positionShares: [shares, cells.length, 1, 4] };
}
