import { range } from '../../checkpoint/matrix';
import { cutTiles, type Patches, type TokenGrid } from '../../images/patches';
import { resize, type Raster } from '../../images/raster';
import type { InternVitShape } from './tower';

/** The grid nearest in aspect. Of two that are as near, the larger if the image fills over half of it. */
function tileGrid(
  { width, height }: Raster,
  tileSize: number,
  minTiles: number,
  maxTiles: number,
): TokenGrid {
  let best = { rows: 1, columns: 1, gap: Infinity };
  for (let tiles = minTiles; tiles <= maxTiles; tiles++) {
    for (const columns of range(tiles + 1).filter((divisor) => tiles % divisor === 0)) {
      const rows = tiles / columns;
      const gap = Math.abs(width / height - columns / rows);
      const fills = width * height > 0.5 * tileSize * tileSize * tiles;
      if (gap < best.gap || (gap === best.gap && fills)) best = { rows, columns, gap };
    }
  }
  return best;
}

export function internVlPatches(
  image: Raster,
  shape: InternVitShape,
  minTiles: number,
  maxTiles: number,
): Patches {
  const { tileSize, patchSize, filter } = shape;
  const grids = [tileGrid(image, tileSize, minTiles, maxTiles)];
  if (shape.thumbnail && grids[0].rows * grids[0].columns > 1) grids.push({ rows: 1, columns: 1 });
  const bytes = Buffer.concat(
    grids.map(({ rows, columns }) =>
      cutTiles(resize(image, columns * tileSize, rows * tileSize, filter), tileSize, patchSize),
    ),
  );
  return {
    bytes,
    rows: bytes.length / (3 * tileSize ** 2),
    columns: (tileSize / patchSize / shape.merge) ** 2,
  };
}
