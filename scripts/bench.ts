// npm run bench -- [NAME…] [--corpus small,full,huge,other] [OPTION…]
import { readdir } from 'node:fs/promises';
import { availableParallelism, cpus, totalmem } from 'node:os';
import { buildAll } from './packaging/bundle';
import { run } from './tools/programs';
import { copyBuild } from './tools/extensions-folder';

const ending = '.bench.ts';
const words = process.argv.slice(2);
const firstOption = [...words, '--'].findIndex((word) => word.startsWith('--'));
const names = words.slice(0, firstOption);
const options = words.slice(firstOption);
// --corpus belongs to every benchmark. The other options are the named benchmark's own.
const corpus = options.includes('--corpus') ? options.splice(options.indexOf('--corpus'), 2)[1] : undefined;
const known = (await readdir('test/bench'))
  .filter((file) => file.endsWith(ending))
  .map((file) => file.slice(0, -ending.length));
const unknown = names.filter((name) => !known.includes(name));
if (unknown.length > 0) {
  console.error(`There is no benchmark named ${unknown.join(', ')}. There are: ${known.join(', ')}.`);
  process.exit(2);
}

await buildAll();
await copyBuild();
const memory = Math.round(totalmem() / 2 ** 30);
console.log(
  `${cpus()[0].model}, ${availableParallelism()} cores, ${memory} GiB, Node ${process.versions.node}`,
);
for (const name of names.length > 0 ? names : known) {
  const args = [
    '--import',
    'tsx',
    '--import',
    './test/bench/support/bundle-folder.ts',
    `test/bench/${name}${ending}`,
    ...options,
  ];
  await run(process.execPath, args, { env: { ...process.env, PRM_LENS_BENCH_CORPUS: corpus } }).catch(() => {
    console.error(`The benchmark ${name} failed.`);
    process.exitCode = 1;
  });
}
