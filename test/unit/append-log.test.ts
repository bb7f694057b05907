import { mkdirSync, readdirSync, readFileSync, utimesSync } from 'node:fs';
import { basename, join } from 'node:path';
import { expect, test } from 'vitest';
import { readLog, withLog } from '../../extension/platform/append-log';
import { lockFile } from '../../extension/platform/file-lock';
import { tempFolder } from '../support/temp';

test.each([
  ['a half-written last line is dropped', `{"n":1}\n{"text":"${'x'.repeat(9000)}`, '{"n":1}\n', '{"n":1}\n'],
  ['a half-written only line is dropped', '{"n"', '', ''],
  ['a whole last line without its line feed stays', '{"n":1}', '{"n":1}', '{"n":1}\n'],
])('%s', (_, text, read, kept) => {
  const folder = tempFolder({ 'log.jsonl': text });
  const path = join(folder, 'log.jsonl');
  expect(readLog(path).toString()).toBe(read);
  withLog(path, (append) => append('{"n":2}\n'));
  expect(readFileSync(path, 'utf8')).toBe(`${kept}{"n":2}\n`);
  expect(readdirSync(folder)).toEqual(['log.jsonl']);
});

test('a lock keeps a second writer from its file, and from no other', () => {
  const folder = tempFolder();
  const lock = lockFile(join(folder, 'a'));
  expect(() => lockFile(join(folder, 'a'))).toThrow('Another job is writing');
  lockFile(join(folder, 'b')).release();
  lock.release();
  lockFile(join(folder, 'a')).release();
  expect(readdirSync(folder)).toEqual([]);
});

test("another machine's silent lock gives way for its own file only", () => {
  const folder = tempFolder();
  const lock = lockFile(join(folder, 'a'));
  const foreign = basename(lock.folder).split('.').with(3, 'elsewhere').join('.');
  lock.release();
  mkdirSync(join(folder, foreign));
  expect(() => lockFile(join(folder, 'a'))).toThrow('Another job is writing');
  const earlier = new Date(Date.now() - 120_000);
  utimesSync(join(folder, foreign), earlier, earlier);
  lockFile(join(folder, 'b')).release();
  expect(readdirSync(folder)).toEqual([foreign]);
  lockFile(join(folder, 'a')).release();
  expect(readdirSync(folder)).toEqual([]);
});
