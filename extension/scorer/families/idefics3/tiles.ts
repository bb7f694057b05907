import { range } from '../../checkpoint/matrix';
import { cutTiles, type Patches } from '../../images/patches';
import { resize, type Raster } from '../../images/raster';
import type { SiglipShape } from './tower';

export const imageBracket = '<fake_token_around_image>';

type Size = Pick<Raster, 'width' | 'height'>;

/** The processor's own cap on a side. */
const largestEdge = 4096;

/** Sets the longer side, and gives the shorter what `round` makes of its share, cut down to whole pixels. */
function withLongerSide({ width, height }: Size, edge: number, round: (side: number) => number): Size {
  const aspect = width / height;
  return width >= height
    ? { width: edge, height: Math.max(1, round(Math.trunc(edge / aspect))) }
    : { width: Math.max(1, round(Math.trunc(edge * aspect))), height: edge };
}

/** The processor resizes twice: to the longest edge, and from there to whole tiles. */
function sizesOf(image: Size, edge: number, { tileSize, splits }: SiglipShape): [Size, Size] {
  const even = withLongerSide(image, edge, (side) => side + (side % 2));
  const scaled = edge > largestEdge ? withLongerSide(even, largestEdge, (side) => side) : even;
  const toTiles = (side: number): number => Math.ceil(side / tileSize) * tileSize;
  const tiled = withLongerSide(scaled, toTiles(Math.max(scaled.width, scaled.height)), toTiles);
  return [scaled, splits ? tiled : { width: tileSize, height: tileSize }];
}

export function describeTiles({ tileSize, longestEdge, splits }: SiglipShape, maxTiles = Infinity): string {
  const tiles = splits ? Math.min(maxTiles, Math.ceil(longestEdge / tileSize) ** 2) : 1;
  return tiles > 1 ? `Up to ${tiles} tiles of ${tileSize} px and a thumbnail` : `One tile of ${tileSize} px`;
}

/** Under `maxTiles` the longest edge shrinks, a tile at a time, until the image fits. */
export function idefics3Patches(image: Raster, shape: SiglipShape, maxTiles = Infinity): Patches {
  const { tileSize, patchSize, filter } = shape;
  let [scaled, tiled] = sizesOf(image, shape.longestEdge, shape);
  while (tiled.width * tiled.height > maxTiles * tileSize ** 2)
    [scaled, tiled] = sizesOf(image, Math.max(tiled.width, tiled.height) - tileSize, shape);
  const whole = [scaled, tiled].reduce<Raster>(
    (from, { width, height }) => resize(from, width, height, filter),
    image,
  );
  const [rows, columns] = [whole.height / tileSize, whole.width / tileSize];
  const split = rows * columns > 1;
  const parts = split ? [whole, resize(whole, tileSize, tileSize, filter)] : [whole];

  const tileCaptions = range(split ? rows * columns : 0).map((at) => {
    const [row, column] = [Math.floor(at / columns), at % columns];
    const opening = at === 0 ? '' : `${column === 0 ? '\n' : ''}${imageBracket}`;
    return `${opening}<row_${row + 1}_col_${column + 1}>`;
  });
  const captions = [...tileCaptions, `${split ? `\n\n${imageBracket}` : ''}<global-img>`];
  return {
    bytes: Buffer.concat(parts.map((part) => cutTiles(part, tileSize, patchSize))),
    rows: captions.length,
    columns: (Math.floor(tileSize / patchSize) / shape.merge) ** 2,
    captions,
  };
}
