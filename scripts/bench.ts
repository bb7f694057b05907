// npm run bench -- [NAME…] [--corpus small,full,huge,other]
import { readdir } from 'node:fs/promises';
import { availableParallelism, cpus, totalmem } from 'node:os';
import { parseArgs } from 'node:util';
import { buildAll } from './packaging/bundle';
import { run } from './tools/programs';
import { copyBuild } from './tools/extensions-folder';

const ending = '.bench.ts';
const { values, positionals } = parseArgs({
  options: { corpus: { type: 'string' } },
  allowPositionals: true,
});
const known = (await readdir('test/bench'))
  .filter((file) => file.endsWith(ending))
  .map((file) => file.slice(0, -ending.length));
const unknown = positionals.filter((name) => !known.includes(name));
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
for (const name of positionals.length > 0 ? positionals : known) {
  const args = [
    '--import',
    'tsx',
    '--import',
    './test/bench/support/bundle-folder.ts',
    `test/bench/${name}${ending}`,
  ];
  await run(process.execPath, args, { env: { ...process.env, PRM_LENS_BENCH_CORPUS: values.corpus } }).catch(
    () => {
      console.error(`The benchmark ${name} failed.`);
      process.exitCode = 1;
    },
  );
}
