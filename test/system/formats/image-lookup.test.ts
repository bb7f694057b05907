import { mkdirSync, readFileSync, symlinkSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, describe, expect, test } from 'vitest';
import type { Dataset } from '../../../extension/app/dataset';
import { loadImage } from '../../../extension/corpus/images/image-bytes';
import { png, zip } from '../../fixtures/formats/files';
import { rawRow } from '../../fixtures/formats/rows';
import { dataPath, noData } from '../../support/data';
import { tempFolder, toJsonLines } from '../../support/temp';
import { freshCache, open } from './opening';

beforeEach(() => void freshCache());

const tints = Array.from({ length: 10 }, (_, tint) => png(tint));
const naming = (...images: (string | string[])[]) => toJsonLines(images.map((image, n) => rawRow(n, image)));
const under = (prefix: string, files: Record<string, Buffer>) =>
  Object.fromEntries(Object.entries(files).map(([name, bytes]) => [prefix + name, bytes]));

async function lookUp({ corpus, images }: Dataset) {
  const results = [];
  for (const row of corpus.allRows()) {
    const rollout = corpus.read(row);
    for (const index of rollout.images.keys()) {
      const found = await images.find(rollout, index, corpus.fileOf(row));
      results.push('file' in found ? await loadImage(found.file) : found);
    }
  }
  return results;
}

/** Each image that the data set names, as the number of the picture that is shown, or as why none is. */
const shownIn = async (dataset: Dataset) =>
  (await lookUp(dataset)).map((image) =>
    'cause' in image ? image.cause : tints.findIndex((tint) => tint.equals(image.bytes)),
  );

async function shown(files: Record<string, string | Buffer>, path = '.', ...chosen: string[]) {
  const root = tempFolder(under('top/set/', files as Record<string, Buffer>));
  const inSet = (name: string) => join(root, 'top/set', name);
  return shownIn(await open(inSet(path), chosen.map(inSet)));
}

const notFound = expect.stringContaining('not found');
const contested = expect.stringContaining('also matches');

describe("VisualPRM400K's raw release", () => {
  const prefix = 'VisualPRM400K-v1.1-Raw/';
  const annotations = {
    'annotations/geometry3k.jsonl': naming(
      `${prefix}Geometry3K/train/1/img.png`,
      `${prefix}GeoQA+/train/1/img.png`,
    ),
    'annotations/nlvr2_en.jsonl': naming(['images/train-7-0-img0.png', 'images/train-7-0-img1.png']),
  };
  const images = {
    'Geometry3K/train/1/img.png': png(1),
    'GeoQA+/train/1/img.png': png(2),
    'nlvr2/images/train-7-0-img0.png': png(3),
    'nlvr2/images/train-7-0-img1.png': png(4),
  };
  const zipped = (options = {}) => zip(under('images/', images), options);

  test('is found unpacked, under either name', async () => {
    expect(await shown({ ...annotations, ...under('images/', images) })).toEqual([1, 2, 3, 4]);
    expect(await shown({ ...annotations, ...under(prefix, images) })).toEqual([1, 2, 3, 4]);
  });

  test('is found as downloaded, stored or deflated, zip or zip64', async () => {
    for (const options of [{ compress: false }, { forceZip64Format: true }])
      expect(
        await shown({ 'annotations.zip': await zip(annotations), 'images.zip': await zipped(options) }),
      ).toEqual([1, 2, 3, 4]);
  });

  test('is found in a chosen folder or archive, and in the archive when half unpacked', async () => {
    expect(await shown({ ...annotations, ...under('far/away/', images) }, '.', 'far/away')).toEqual([
      1, 2, 3, 4,
    ]);
    expect(await shown({ ...annotations, 'far/a.ZIP': await zipped() }, '.', 'far/a.ZIP')).toEqual([
      1, 2, 3, 4,
    ]);
    expect(
      await shown({ ...annotations, 'images.zip': await zipped(), 'images/GeoQA+/train/1/img.png': png(2) }),
    ).toEqual([1, 2, 3, 4]);
  });

  test("never takes another family's image, even from a chosen folder", async () => {
    const files = { 'a.jsonl': naming(`${prefix}Geometry3K/train/1/img.png`), ...under('far/', images) };
    expect(await shown(files, '.', 'far/GeoQA+')).toEqual([notFound]);
    expect(await shown(files, '.', 'far/Geometry3K')).toEqual([1]);
  });
});

test("the conversation release's files each find their own family", async () => {
  const files = {
    'annotations/CLEVR_math_en_prm.jsonl': naming('train/1.png', 'train/2.png'),
    'annotations/ai2d_train_prm.jsonl': naming('train/1.png'),
  };
  const images = under('images/', {
    'CLEVR_math/train/1.png': png(1),
    'CLEVR/train/2.png': png(2),
    'ai2d/train/1.png': png(3),
  });
  expect(await shown({ ...files, ...images })).toEqual([1, notFound, 3]);
  expect(await shown({ ...files, 'images.zip': await zip(images) })).toEqual([1, notFound, 3]);
});

test("another machine's paths are found by their longest tail", async () => {
  const rows = naming('/mnt/x/charts/1.png', 'D:\\data\\图 表\\1.png', '\\\\server\\share\\tables\\1.png');
  const images = {
    'charts/1.png': png(1),
    '图 表/1.png': png(2),
    'images/tables/1.png': png(3),
    '1.png': png(9),
  };
  expect(await shown({ 'a.jsonl': rows, ...images })).toEqual([1, 2, 3]);
  expect(await shown({ 'a.jsonl': rows, 'images.zip': await zip(images) })).toEqual([1, 2, 3]);
});

test('images are found inside the archive that holds the rows', async () => {
  const archive = await zip({ 'set/test.jsonl': naming('images/1.png'), 'set/images/1.png': png(1) });
  expect(await shown({ 'set.zip': archive, 'images/1.png': png(9) }, 'set.zip')).toEqual([1]);
});

describe('an ambiguous match is no match', () => {
  test('two paths that end in one file', async () => {
    expect(await shown({ 'a.jsonl': naming('/m/train/1.png', '/m/test/1.png'), '1.png': png(1) })).toEqual([
      contested,
      contested,
    ]);
    expect(
      await shown({ 'a.jsonl': naming('train/1.png', '/m/test/1.png'), 'train/1.png': png(1) }, '.', 'train'),
    ).toEqual([1, contested]);
  });

  test('two files for one path', async () => {
    const files = { 'a.jsonl': naming('/m/x/1.png'), 'x/1.png': png(1), 'images/x/1.png': png(2) };
    expect(await shown(files)).toEqual([expect.stringContaining('Several files')]);
  });

  test('a second spelling whose end other rows share', async () => {
    const row = (n: number, name: string) => ({
      ...rawRow(n, `set${n}/${name}`),
      image_path: `/m${n}/flat/${name}`,
    });
    const files = {
      'a.jsonl': toJsonLines([row(1, '1.png'), row(2, '1.png'), row(3, '3.png')]),
      'flat/1.png': png(1),
      'flat/3.png': png(3),
    };
    expect(await shown(files)).toEqual([contested, contested, 3]);
  });

  test('a bare name that nobody pointed at', async () => {
    expect(await shown({ 'a.jsonl': naming('test/1.png'), '1.png': png(1) })).toEqual([notFound]);
  });

  test("a namesake farther away than the data set's own archive", async () => {
    const files = {
      'b/a.jsonl': naming('images/1.png'),
      'b/images.zip': await zip({ 'images/1.png': png(1) }),
      'images/1.png': png(9),
    };
    expect(await shown(files, 'b')).toEqual([1]);
  });
});

test('images that arrive or are replaced while the data set is open are followed', async () => {
  const root = tempFolder({ 'set/a.jsonl': naming('1.png', 'x/2.png') });
  const archive = join(root, 'set/images.zip');
  writeFileSync(archive, await zip({ '1.png': png(1), '3.png': png(3) }, { compress: false }));
  const dataset = await open(join(root, 'set'));
  expect(await shownIn(dataset)).toEqual([1, notFound]);
  writeFileSync(archive, await zip({ '3.png': png(3), '1.png': png(4) }, { compress: false }));
  expect((await shownIn(dataset))[0]).not.toBe(3);
  mkdirSync(join(root, 'set/images/x'), { recursive: true });
  writeFileSync(join(root, 'set/images/x/2.png'), png(2));
  await expect.poll(() => shownIn(dataset)).toEqual([4, 2]);
});

test('only an image ever leaves the disk, and a missing one says what was tried', async () => {
  const root = tempFolder({
    'secret.txt': 'BMW password',
    'a.svg': '<svg onload="x()"/>',
    'empty.png': '',
    'vast.png': png(1, 20_000, 20_000),
    'images.zip': 'PK',
  });
  symlinkSync(join(root, 'secret.txt'), join(root, 'link.png'));
  const paths = [
    join(root, 'secret.txt'),
    'link.png',
    'a.svg',
    'empty.png',
    'vast.png',
    'https://example.invalid/a.png',
    'a\0.png',
  ];
  writeFileSync(join(root, 'a.jsonl'), naming(...paths));
  const dataset = await open(root);
  const causes = [
    'not a PNG',
    'not a PNG',
    'not a PNG',
    'empty',
    'limit is 100 million',
    'nothing is downloaded',
    'not found',
  ];
  expect(await shownIn(dataset)).toEqual(causes.map((cause) => expect.stringContaining(cause)));
  expect((await lookUp(dataset))[6]).toMatchObject({
    tried: expect.arrayContaining([root, expect.stringContaining('images.zip (unreadable')]),
  });
});

test('an image file past the limit is not read', async () => {
  const root = tempFolder({ 'a.jsonl': naming('a.png'), 'a.png': png(1) });
  truncateSync(join(root, 'a.png'), 65e6);
  expect(await shownIn(await open(root))).toEqual(['It is larger than the limit of 64.0 MB.']);
});

test.skipIf(noData)('real data sets show the images that they have', async () => {
  const marvel = await open(dataPath('conversations-marvel'));
  const expected = Array.from(marvel.corpus.allRows(), (row) =>
    readFileSync(
      dataPath('conversations-marvel', marvel.corpus.read(row).images[0].split('raw_datasets/')[1]),
    ),
  );
  expect(
    (await lookUp(marvel)).map((image, row) => 'bytes' in image && image.bytes.equals(expected[row])),
  ).toEqual(Array(40).fill(true));
  const bench = (await lookUp(await open(dataPath('visualprocessbench/test.jsonl')))).flatMap((image) =>
    'mime' in image ? image.mime : [],
  );
  expect([bench.length, bench.filter((mime) => mime === 'image/jpeg').length]).toEqual([8, 6]);
});
