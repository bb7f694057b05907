import { execFileSync } from 'node:child_process';
import {
  createReadStream,
  createWriteStream,
  mkdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { basename, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { createGzip } from 'node:zlib';
import { ZipFile } from 'yazl';
import { ImageFinder } from '../../extension/corpus/images/image-finder';
import { writeParquet } from '../fixtures/formats/files';
import { chosenCorpora } from './support/corpus';
import { percentile, printTable, scratchFolder, timeCli } from './support/measure';

const folder = scratchFolder();
process.env.PRM_LENS_CACHE = join(folder, 'cache');

/** The corpus's largest file in each container, opened with an empty cache and then again. */
for (const { name, files } of await chosenCorpora('full')) {
  const lines = files.reduce((a, b) => (statSync(a).size > statSync(b).size ? a : b));
  const [array, gzip, zip, parquet] = ['a.json', 'a.jsonl.gz', 'a.zip', 'a.parquet'].map((file) =>
    join(folder, file),
  );
  writeFileSync(array, `[${readFileSync(lines, 'latin1').trim().replaceAll('\n', ',\n')}]`, 'latin1');
  await pipeline(createReadStream(lines), createGzip({ level: 1 }), createWriteStream(gzip));
  const archive = new ZipFile();
  archive.addFile(lines, 'annotations/a.jsonl', { compressionLevel: 1 });
  archive.end();
  await pipeline(archive.outputStream, createWriteStream(zip));
  await writeParquet(parquet, `FROM '${lines}'`, 'ROW_GROUP_SIZE 2048');
  const rows = [];
  for (const path of [lines, array, gzip, zip, parquet]) {
    const cache = scratchFolder();
    const first = await timeCli(['list', path], { cache });
    const again = await timeCli(['list', path], { cache });
    rmSync(cache, { recursive: true });
    rows.push({
      File: path === lines ? 'a.jsonl' : basename(path),
      'Size (MB)': statSync(path).size / 1e6,
      'First (s)': first.seconds,
      'Peak (MB)': first.peakMb,
      'Again (s)': again.seconds,
    });
  }
  printTable(`Opening one file of the ${name} corpus`, rows);
}

// The release's images.zip in entries and length, written by Python. It is sparse, and each entry holds its number.
const entries = 214_557;
const nameOf = (n: number) => `family-${n % 38}/train/${n}/img_diagram.png`;
const writer = `
import sys, zipfile
with zipfile.ZipFile(sys.argv[1], 'w', zipfile.ZIP_DEFLATED) as archive:
    for n in range(${entries}):
        archive.start_dir += 100_500_000 if n % 1000 == 0 else 0
        archive.writestr(f'images/family-{n % 38}/train/{n}/img_diagram.png', str(n))
`;
mkdirSync(join(folder, 'release'));
execFileSync('python3', ['-c', writer, join(folder, 'release/images.zip')]);

const path = join(folder, 'release/annotations.jsonl');
async function millisecondsToRead(finder: ImageFinder, n: number) {
  const start = performance.now();
  const found = await finder.find({ images: [`VisualPRM400K-v1.1-Raw/${nameOf(n)}`] }, 0, {
    name: 'a',
    path,
    linesPath: path,
  });
  const bytes = 'file' in found ? await found.file.read() : undefined;
  const elapsed = performance.now() - start;
  if (bytes?.toString() !== String(n)) throw new Error(`Image ${n} is missing or wrong.`);
  return elapsed;
}
const newFinder = () => new ImageFinder([], async () => '');
const listing = await millisecondsToRead(newFinder(), entries - 1);
const finder = newFinder();
const reopened = await millisecondsToRead(finder, 0);
const later = [];
for (let n = 0; n < entries; n += 211) later.push(await millisecondsToRead(finder, n));
printTable(
  `Reading from a zip64 archive of 214,557 entries and ${(statSync(join(folder, 'release/images.zip')).size / 1e9).toFixed(1)} GB`,
  [
    { Image: 'The first ever', 'Time (ms)': listing },
    { Image: 'The first after reopening', 'Time (ms)': reopened },
    { Image: 'Any other, 95th percentile', 'Time (ms)': percentile(later, 0.95) },
  ],
);
process.exit();
