import { range } from '../checkpoint/matrix';
import type { Raster } from './raster';

/** The tokens that an image becomes. Tiles count as rows. */
export interface TokenGrid {
  rows: number;
  columns: number;
}

export interface Patches extends TokenGrid {
  bytes: Uint8Array;
  /** The text that the model's processor writes before each row, if it writes any. */
  captions?: string[];
}

export type Cell = [y: number, x: number];

/** The cells of a grid, square block by square block, both in row order. */
export function blockOrder(rows: number, columns: number, block: number): Cell[] {
  const across = columns / block;
  return range(rows * columns).map((at) => {
    const [index, within] = [Math.floor(at / block ** 2), at % block ** 2];
    return [
      Math.floor(index / across) * block + Math.floor(within / block),
      (index % across) * block + (within % block),
    ];
  });
}

/** Cuts at these top left pixels. A patch is channel by frame by row by column, and a still image repeats its frame. */
export function cutPatches(
  { width, pixels }: Raster,
  corners: Cell[],
  size: number,
  frames: number,
): Uint8Array {
  const bytes = new Uint8Array(corners.length * 3 * frames * size * size);
  let out = 0;
  for (const [top, left] of corners) {
    for (let plane = 0; plane < 3 * frames; plane++) {
      for (let y = top; y < top + size; y++) {
        const start = (y * width + left) * 3 + Math.floor(plane / frames);
        for (let x = 0; x < size; x++) bytes[out++] = pixels[start + 3 * x];
      }
    }
  }
  return bytes;
}

/** The patches of a picture whose sides are whole numbers of tiles, tile by tile. */
export function cutTiles(image: Raster, tileSize: number, patchSize: number): Uint8Array {
  const side = Math.floor(tileSize / patchSize);
  const corners = range((image.height / tileSize) * (image.width / tileSize)).flatMap((tile) => {
    const across = image.width / tileSize;
    const [top, left] = [Math.floor(tile / across) * tileSize, (tile % across) * tileSize];
    return range(side * side).map((at): Cell => [
      top + Math.floor(at / side) * patchSize,
      left + (at % side) * patchSize,
    ]);
  });
  return cutPatches(image, corners, patchSize, 1);
}
