import { UserError } from '../../domain/errors';
import { formatCount, plural } from '../../domain/wording';
import type { Protocol } from '../prompts/protocol';
import { unlessRefused } from './server-api';

/** How many tokens the server makes of a grey image, in the stretches that captions divide them into. */
export type MeasureImage = (width: number, height: number) => Promise<number[]>;

/** How a server sizes images, as measured. */
export interface ImageSizes {
  /** The side of a token in pixels, for a model that sizes images by their area. */
  unit?: number;
  /** The most tiles that any other model cuts, without the thumbnail. */
  tiles?: number;
}

export const total = (counts: number[]): number => counts.reduce((sum, count) => sum + count, 0);

const commonDivisor = (a: number, b: number): number => (b === 0 ? a : commonDivisor(b, a % b));

/** Each holds a whole number of tokens of 28 or 32 pixels, and one should lie within any server's limits. */
const wholeSides = [448, 896, 672, 224];
/** One tile, the most of a model that keeps an image's shape, and the most of one that enlarges every image. */
const tileShapes = [
  [56, 56],
  [3640, 56],
  [1792, 1792],
];
/** A common photograph. Larger images cost a server seconds to cut up. */
const largeShape = [2240, 1792];

export async function measureSizes(measure: MeasureImage): Promise<ImageSizes> {
  for (const side of wholeSides) {
    const across = Math.sqrt(total(await measure(side, side)));
    const unit = side / across;
    const whole = Number.isInteger(across) && Number.isInteger(unit);
    if (whole && total(await measure(side + unit, side)) === across * (across + 1)) return { unit };
  }
  const shapes = await Promise.all(tileShapes.map(([width, height]) => measure(width, height)));
  const most = Math.max(...shapes.map(total)) / shapes.flat().reduce(commonDivisor);
  return { tiles: Math.max(1, most - 1) };
}

/** The token counts of the smallest and a large image under a protocol. They differ where servers size differently. */
export async function checkSizes(
  protocol: Protocol,
  { unit, tiles = 1 }: ImageSizes,
  measure: MeasureImage,
  /** The server's address, and the flag that would make it size as the protocol does. */
  server: { endpoint: string; flag: string; exactTiles: boolean },
): Promise<number[]> {
  const { name, maxTiles, minPixels, maxPixels } = protocol;
  const refuse = (cause: string): never => {
    throw new UserError(`${server.endpoint} ${cause}. Start it with ${server.flag}.`);
  };
  if (!unit) {
    if (maxTiles !== undefined && (server.exactTiles ? tiles !== maxTiles : tiles > maxTiles))
      refuse(`cuts an image into up to ${plural(tiles, 'tile')}, and the protocol "${name}" has ${maxTiles}`);
    return [tiles];
  }
  // Images are resized here, so the server only has to leave them as they come.
  const atLimit = async (pixels: number, round: (side: number) => number): Promise<number> => {
    const rows = Math.max(1, Math.floor(Math.sqrt(pixels) / unit));
    const columns = Math.max(1, round(pixels / unit ** 2 / rows));
    if (total(await measure(columns * unit, rows * unit)) !== rows * columns)
      refuse(
        `resizes an image of ${formatCount(pixels)} pixels, which the protocol "${name}" leaves as it is`,
      );
    return rows * columns;
  };
  // It may be too long for a server that has to run an image to measure it.
  const large = async (): Promise<number> =>
    total((await unlessRefused(measure(largeShape[0], largeShape[1]))) ?? []);
  return [
    minPixels ? await atLimit(minPixels, Math.ceil) : total(await measure(unit, unit)),
    maxPixels ? await atLimit(maxPixels, Math.floor) : await large(),
  ];
}

export function describeSizes(
  { minPixels, maxPixels, sheetColumns }: Protocol,
  { unit, tiles = 1 }: ImageSizes,
): string {
  const limits = [
    minPixels && `at least ${formatCount(minPixels)}`,
    maxPixels && `at most ${formatCount(maxPixels)}`,
  ].filter(Boolean);
  const byArea = limits.length > 0 ? `Resized to ${limits.join(' and ')} pixels` : 'Resized by the server';
  const byTiles =
    tiles > 1 ? `Up to ${tiles} tiles and a thumbnail, cut by the server` : 'One tile, sized by the server';
  return `${unit ? byArea : byTiles}${sheetColumns > 0 ? '; several images become one sheet' : ''}`;
}
