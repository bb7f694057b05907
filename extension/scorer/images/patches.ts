import { UserError } from '../../domain/errors';
import type { InternVitShape, QwenVitShape } from '../checkpoint/architecture';
import { range } from '../checkpoint/matrix';
import type { ImageRecipe } from '../prompts/protocol';
import { resize, type Raster } from './raster';

/** The tokens that an image becomes. InternVL's tiles count as rows. */
export interface TokenGrid {
  rows: number;
  columns: number;
}

export interface Patches extends TokenGrid {
  bytes: Uint8Array;
}

type Cell = [y: number, x: number];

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

/** A patch is channel by frame by row by column. A still image repeats its frame. */
function cutPatches({ width, pixels }: Raster, cells: Cell[], size: number, frames: number): Uint8Array {
  const bytes = new Uint8Array(cells.length * 3 * frames * size * size);
  let out = 0;
  for (const [row, column] of cells) {
    for (let plane = 0; plane < 3 * frames; plane++) {
      for (let y = row * size; y < (row + 1) * size; y++) {
        const start = (y * width + column * size) * 3 + Math.floor(plane / frames);
        for (let x = 0; x < size; x++) bytes[out++] = pixels[start + 3 * x];
      }
    }
  }
  return bytes;
}

/** The grid nearest in aspect. Of two that are as near, the larger if the image fills over half of it. */
function tileGrid({ width, height }: Raster, tileSize: number, maxTiles: number): TokenGrid {
  let best = { rows: 1, columns: 1, gap: Infinity };
  for (let tiles = 1; tiles <= maxTiles; tiles++) {
    for (const columns of range(tiles + 1).filter((divisor) => tiles % divisor === 0)) {
      const rows = tiles / columns;
      const gap = Math.abs(width / height - columns / rows);
      const fills = width * height > 0.5 * tileSize * tileSize * tiles;
      if (gap < best.gap || (gap === best.gap && fills)) best = { rows, columns, gap };
    }
  }
  return best;
}

function internVlPatches(image: Raster, shape: InternVitShape, { maxTiles }: ImageRecipe): Patches {
  const { tileSize, patchSize } = shape;
  const side = tileSize / patchSize;
  const grids = [tileGrid(image, tileSize, maxTiles)];
  if (shape.thumbnail && grids[0].rows * grids[0].columns > 1) grids.push({ rows: 1, columns: 1 });
  const parts = grids.map(({ rows, columns }) =>
    cutPatches(
      resize(image, columns * tileSize, rows * tileSize),
      blockOrder(rows * side, columns * side, side),
      patchSize,
      1,
    ),
  );
  const bytes = Buffer.concat(parts);
  return { bytes, rows: bytes.length / (3 * tileSize ** 2), columns: (side / shape.merge) ** 2 };
}

/** Python's `round`. */
function roundHalfToEven(value: number): number {
  const rounded = Math.round(value);
  return rounded - value === 0.5 && rounded % 2 === 1 ? rounded - 1 : rounded;
}

function qwenGrid({ width, height }: Raster, unit: number, { minPixels, maxPixels }: ImageRecipe): number[] {
  if (Math.max(width, height) > 200 * Math.min(width, height)) {
    throw new UserError(
      `An image of ${width} × ${height} is too narrow for Qwen2.5-VL, whose limit is 200 to 1.`,
    );
  }
  const sides = [height, width];
  const nearest = sides.map((side) => roundHalfToEven(side / unit));
  const area = nearest[0] * nearest[1] * unit * unit;
  if (area > maxPixels) {
    const shrink = Math.sqrt((width * height) / maxPixels);
    return sides.map((side) => Math.max(1, Math.floor(side / shrink / unit)));
  }
  const growth = Math.sqrt(minPixels / (width * height));
  return area < minPixels ? sides.map((side) => Math.ceil((side * growth) / unit)) : nearest;
}

function qwenPatches(
  image: Raster,
  { patchSize, merge, frames }: QwenVitShape,
  recipe: ImageRecipe,
): Patches {
  const unit = patchSize * merge;
  const [rows, columns] = qwenGrid(image, unit, recipe);
  const cells = blockOrder(rows * merge, columns * merge, merge);
  return {
    rows,
    columns,
    bytes: cutPatches(resize(image, columns * unit, rows * unit), cells, patchSize, frames),
  };
}

export function patchesOf(image: Raster, tower: InternVitShape | QwenVitShape, recipe: ImageRecipe): Patches {
  return tower.kind === 'intern-vit'
    ? internVlPatches(image, tower, recipe)
    : qwenPatches(image, tower, recipe);
}
