import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { writeParquet, zip } from '../../fixtures/formats/files';
import { rawRow } from '../../fixtures/formats/rows';
import { cliPath } from '../../support/cli';
import { tempFolder, toJsonLines } from '../../support/temp';

const good = toJsonLines([rawRow(1)]);
const heapMegabytes = 256;
const peakMegabytes = 600;
const reportPeak =
  'data:text/javascript,process.on("exit",()=>console.error("peak",process.resourceUsage().maxRSS))';

/** The heap is capped, and the peak of all memory, buffers included, is checked. */
function listCapped(path: string) {
  const args = [`--max-old-space-size=${heapMegabytes}`, '--import', reportPeak, cliPath, 'list', path];
  const cwd = tempFolder();
  const { stdout, stderr } = spawnSync(process.execPath, args, {
    cwd,
    encoding: 'utf8',
    env: { ...process.env, PRM_LENS_CACHE: cwd },
  });
  const peaks = Array.from(stderr.matchAll(/peak (\d+)/g), ([, kilobytes]) => Number(kilobytes) / 1000);
  expect(peaks.at(-1), stderr).toBeLessThan(peakMegabytes);
  return { stdout, stderr };
}

const fileWith = (content: string | Buffer) => join(tempFolder({ data: content }), 'data');
const turns = (text: string) =>
  JSON.stringify({
    conversations: [
      { from: 'human', value: text },
      { from: 'gpt', value: [1] },
    ],
  });

test.each([
  ['length', () => `{"question": "${'x'.repeat(100e6)}"}`, 'longer than the limit of 32.0 MB'],
  [
    'nesting',
    () => `{"steps_with_score": [], "a": ${'['.repeat(15e6)}${']'.repeat(15e6)}}`,
    'deeper than the limit of 1,000 levels',
  ],
  [
    'objects',
    () => `{"steps_with_score": [${'{},'.repeat(10e6)}{}]}`,
    'limit of 1,000,000 lists and objects',
  ],
  ['steps', () => `{"response": {"steps": [${'0,'.repeat(5e6)}0]}}`, '5000001 steps, and the limit is 1000'],
  ['marked steps', () => turns(`Question: \nProcess: ${'<prm>'.repeat(5e6)}`), '5000000'],
  [
    'paragraphs',
    () => JSON.stringify({ question: 'Q', response: 'a\n\n'.repeat(6e6) }),
    'more than the limit of 1000 steps',
  ],
  [
    'candidates',
    () => `{"problem": "Q", "completions": [${'"",'.repeat(5e6)}""]}`,
    'candidates, and the limit is 4096',
  ],
])('a line past the limit on %s is skipped, and the rest opens', (_, line, cause) => {
  const { stdout, stderr } = listCapped(fileWith(`${good}${line()}\n${good}`));
  expect(stderr).toContain(cause);
  expect(stdout).toContain('2 of 2');
});

test('files that unpack past the limit are refused', async () => {
  const archive = await zip({ 'a.jsonl': good });
  // The size that the central directory declares.
  archive.writeUInt32LE(4e9, archive.indexOf('PK\x01\x02') + 24);
  const parquet = join(tempFolder(), 'a.parquet');
  await writeParquet(
    parquet,
    `SELECT repeat('x', 100000) AS prompt FROM range(4000)`,
    'DICTIONARY_SIZE_LIMIT 1000000, STRING_DICTIONARY_PAGE_SIZE_LIMIT 1000000',
  );
  for (const path of [
    fileWith(Buffer.concat(Array(15).fill(gzipSync(Buffer.alloc(20e6, ' '))))),
    fileWith(archive),
    parquet,
  ])
    expect(listCapped(path).stderr).toContain('unpacks to more than the limit of 256.0 MB');
});

test('a Parquet row group past the limit is refused before it is decoded', async () => {
  const path = join(tempFolder(), 'a.parquet');
  await writeParquet(path, 'SELECT true AS label FROM range(26000000)', 'ROW_GROUP_SIZE 30000000');
  expect(listCapped(path).stderr).toContain('a smaller row_group_size');
});
