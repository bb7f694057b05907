// Each command that reads a whole corpus, in one project. Later commands find the earlier ones' indexes.
import { join } from 'node:path';
import { chosenCorpora, type Corpus } from './support/corpus';
import { rareWords } from './support/generator';
import { labelEventFile } from './support/labels';
import { printTable, scratchFolder, timeCli } from './support/measure';

async function measure({ name, folder }: Corpus) {
  const place = { cache: scratchFolder(), cwd: scratchFolder() };
  const cells = new Map<string, string>();
  async function time(title: string, ...args: string[]) {
    const { seconds, peakMb } = await timeCli(args, place);
    const cell = `${seconds.toPrecision(seconds < 1 ? 2 : 3)} s, ${Math.round(peakMb).toLocaleString('en')} MB`;
    console.error(`${name}: ${title}: ${cell}`);
    cells.set(title, cell);
  }
  const out = ['--out', join(place.cwd, 'out.jsonl'), '--force'];

  await time('`list`, building the index', 'list', folder);
  await time('`list --where is:low-mc`', 'list', folder, '--where', 'is:low-mc');
  await time('`list --where` some text', 'list', folder, '--where', rareWords[0]);
  await time('`stats`', 'stats', folder);
  await time('`select` 25 % to a file', 'select', folder, ...out);
  await time('`convert --to prm`', 'convert', folder, '--to', 'prm', ...out);

  const annotator = 'annotator-a';
  await time(
    '`labels import`',
    'labels',
    'import',
    await labelEventFile(folder, 100_000, annotator, place.cache),
  );
  await time('`labels export`', 'labels', 'export');
  await time(
    '`list --where is:labelled`, building the content index',
    'list',
    folder,
    '--where',
    'is:labelled',
  );
  await time('`labels bench`', 'labels', 'bench', folder, '--annotator', annotator, ...out);
  await time('`corrections`', 'corrections', folder, ...out);
  await time('`eval --scores mc`', 'eval', folder, '--scores', 'mc', '--labels', 'project');
  await time('`best-of-n`', 'best-of-n', folder);
  await time(
    '`evalset plan`',
    'evalset',
    'plan',
    folder,
    '--name',
    'set',
    '--annotators',
    'annotator-a,annotator-b',
  );
  return cells;
}

const columns = new Map<string, Map<string, string>>();
for (const corpus of await chosenCorpora('small', 'full', 'other'))
  columns.set(corpus.name, await measure(corpus));
printTable(
  'Time and peak memory of each command',
  [...[...columns.values()][0].keys()].map((title) => ({
    Command: title,
    ...Object.fromEntries([...columns].map(([name, cells]) => [name, cells.get(title)!])),
  })),
);
