import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Fingerprinter, fingerprintOf } from '../../../extension/corpus/fingerprint';
import { blockBytes, forEachLine } from '../../../extension/corpus/lines';
import { scanRange } from '../../../extension/corpus/scan';
import { limits } from '../../../extension/formats/limits';
import { tempFolder } from '../../support/temp';

function linesIn(path: string, size: number, rangeBytes: number) {
  const found: ([offset: number, length: number] | 'overlong')[] = [];
  for (let start = 0; start < size; start += rangeBytes) {
    forEachLine(
      { path, start, end: Math.min(size, start + rangeBytes), size },
      {
        line: (_, from, to, offset) => found.push([offset, to - from]),
        overlong: () => found.push('overlong'),
      },
    );
  }
  return found;
}

test('each line is found once, wherever blocks and ranges end', () => {
  const path = join(tempFolder(), 'lines');
  const length = fc.oneof(
    fc.nat(3),
    fc
      .tuple(fc.constantFrom(0.5, 1, 3), fc.integer({ min: -3, max: 1 }))
      .map(([blocks, off]) => blocks * blockBytes + off),
  );
  const rangeBytes = fc.constantFrom(blockBytes, 2 * blockBytes, 100_001);
  fc.assert(
    fc.property(fc.array(length, { maxLength: 6 }), rangeBytes, (lengths, bytes) => {
      const text = lengths.map((count) => 'x'.repeat(count)).join('\n');
      // A file may have grown since it was measured.
      writeFileSync(path, `${text}more\n`);
      let offset = 0;
      const expected = lengths.map((count) => [(offset += count + 1) - count - 1, count]);
      expect(linesIn(path, text.length, bytes)).toEqual(expected.filter(([start]) => start < text.length));
    }),
    { seed: 3, numRuns: 80 },
  );
});

test('a line past the limit is reported once, and reading goes on', () => {
  const text = `a\n${'x'.repeat(limits.lineBytes + 1)}\nbc`;
  const path = join(tempFolder({ lines: text }), 'lines');
  expect(linesIn(path, text.length, 16 * 2 ** 20)).toEqual([[0, 1], 'overlong', [text.length - 2, 2]]);
});

test("a file's fingerprint is the same however it is cut, and differs after any change", () => {
  const bytes = Buffer.alloc(2.5 * blockBytes, 'some text'.padEnd(9999) + '\n');
  const path = join(tempFolder({ file: bytes }), 'file');
  const size = bytes.length;
  const scanned = [0, 1, 2].map(
    (block) =>
      scanRange({ path, size, start: block * blockBytes, end: Math.min(size, (block + 1) * blockBytes) })
        .tags,
  );
  const streamed = () => {
    const fingerprinter = new Fingerprinter();
    for (let at = 0; at < size; at += 99_991) fingerprinter.add(bytes.subarray(at, at + 99_991));
    return fingerprinter.finish();
  };
  expect(streamed()).toBe(fingerprintOf(scanned.join('')));
  bytes[size - 7] ^= 1;
  expect(streamed()).not.toBe(fingerprintOf(scanned.join('')));
});
