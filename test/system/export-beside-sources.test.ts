import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { rawRow } from '../fixtures/raw-rows';
import { runCli } from '../support/cli';
import { tempFolder, toJsonLines } from '../support/temp';

test('a subset written into the data folder does not become a source of the next one', async () => {
  const cwd = tempFolder({ 'a.jsonl': toJsonLines([rawRow('bars', [16, 0]), rawRow('pies', [16, 16])]) });
  for (const out of ['first.jsonl', 'second.jsonl'])
    expect((await runCli(['select', '.', '--out', out], { cwd })).code).toBe(0);
  expect(readFileSync(join(cwd, 'second.jsonl'), 'utf8')).toBe(
    readFileSync(join(cwd, 'first.jsonl'), 'utf8'),
  );
});
