import sharp from 'sharp';
import { expect, test } from 'vitest';
import { unwatchedJob } from '../../../extension/domain/job';
import { decodePicture } from '../../../extension/scorer/images/decode';
import { openModel } from '../../../extension/scorer/model';
import { families, writeFamily } from '../../fixtures/checkpoints/families';
import { tempFolder } from '../../support/temp';

function open(name: string, protocol: string) {
  const { folder } = writeFamily(
    tempFolder(),
    families.find((family) => family.name === name)!,
  );
  return openModel(folder, name, protocol, unwatchedJob);
}

/** Black that is opaque, half seen and hidden. */
const drawing = await sharp(Buffer.from([0, 0, 0, 255, 0, 0, 0, 128, 0, 0, 0, 0]), {
  raw: { width: 3, height: 1, channels: 4 },
})
  .png()
  .toBuffer();

test.each([
  ['InternVL3.5', 'judge', [0, 127, 255]],
  ['Qwen-VL-PRM', 'qwen-vl-prm', [0, 127, 255]],
  ['SmolVLM', 'visualprm', [0, 127, 255]],
  ['InternVL3.5', 'bis', [0, 0, 0]],
])('%s under %s sees a transparent drawing as %o', async (name, protocol, greys) => {
  const { pixels, transparent } = await decodePicture([drawing], (await open(name, protocol)).protocol);
  expect([...pixels]).toEqual(greys.flatMap((grey) => [grey, grey, grey]));
  expect(transparent).toBe(protocol === 'bis');
});

test("a photograph is turned upright, except by a protocol whose authors' code does not", async () => {
  const photograph = await sharp({ create: { width: 16, height: 8, channels: 3, background: 'red' } })
    .withMetadata({ orientation: 6 })
    .jpeg()
    .toBuffer();
  const widthUnder = async (protocol: string) =>
    (await decodePicture([photograph], (await open('InternVL3.5', protocol)).protocol)).width;
  expect([await widthUnder('judge'), await widthUnder('bis')]).toEqual([8, 16]);
});

async function gridOf(name: string, protocolName: string, width: number, height: number, fields = {}) {
  const { architecture, protocol } = await open(name, protocolName);
  const image = { width, height, pixels: new Uint8Array(width * height * 3) };
  const { rows, columns } = architecture.vision!.patches(image, { ...protocol, ...fields });
  return [columns, rows];
}

test("300 × 200 becomes 588 × 364 for Qwen-VL-PRM, as in its authors' code, and 560 × 392 otherwise", async () => {
  expect(await gridOf('Qwen-VL-PRM', 'qwen-vl-prm', 300, 200)).toEqual([588 / 28, 364 / 28]);
  expect(await gridOf('Qwen-VL-PRM', 'visualprm', 300, 200)).toEqual([560 / 28, 392 / 28]);
});

test("a newer family keeps its own sizes under a published protocol, and follows a protocol file's", async () => {
  expect(await gridOf('Qwen3-VL', 'qwen-vl-prm', 320, 192)).toEqual([10, 6]);
  expect(await gridOf('Qwen3-VL', 'judge', 320, 192, { maxPixels: 15 * 1024 })).toEqual([5, 3]);
  const tiles = async (fields: object) => (await gridOf('SmolVLM', 'judge', 300, 200, fields))[1];
  expect([await tiles({}), await tiles({ maxTiles: 5 }), await tiles({ maxTiles: 1 })]).toEqual([7, 5, 1]);
});
