import fc from 'fast-check';
import { expect, test } from 'vitest';
import { RecordSplitter } from '../../../extension/corpus/containers/record-splitter';
import { rolloutId } from '../../../extension/corpus/identity';
import { loadImage } from '../../../extension/corpus/images/image-bytes';
import { labelEventLine } from '../../../extension/domain/marks';
import { parseFraction } from '../../../extension/domain/wording';
import { parsePythonJson } from '../../../extension/formats/json-text';
import { parseLabelEvent } from '../../../extension/formats/label-events';
import { parseRecord, readRecord } from '../../../extension/formats/line';
import { png } from '../../fixtures/formats/files';
import { rows } from '../../fixtures/formats/rows';
import { damagedBytes, damagedValue, runs, unlessRefused } from '../../fixtures/formats/damage';

function expectSoundOrRefused(line: Buffer) {
  for (const rollout of unlessRefused(() => readRecord(parseRecord(line)))?.rollouts ?? []) {
    expect(rolloutId(rollout)).toHaveLength(32);
    expect(rollout.steps.length).toBeGreaterThan(0);
    for (const { fileLabel, mc, fileScore } of rollout.steps) {
      expect([1, 0, -1, undefined]).toContain(fileLabel === 0 ? 0 : fileLabel);
      expect(Number.isFinite((mc?.score ?? 0) + (fileScore ?? 0) * 0)).toBe(true);
    }
  }
}

test.each(Object.entries(rows))('a damaged %s row is read soundly or refused', (_, row) => {
  const lines = fc.oneof(
    { weight: 3, arbitrary: damagedValue(row).map((value) => Buffer.from(JSON.stringify(value))) },
    { weight: 1, arbitrary: damagedBytes(Buffer.from(JSON.stringify(row))) },
  );
  fc.assert(fc.property(lines, expectSoundOrRefused), runs(600));
});

function split(bytes: Buffer, chunk: number) {
  const splitter = new RecordSplitter();
  const pieces = [];
  for (let at = 0; at < bytes.length; at += chunk) pieces.push(splitter.push(bytes.subarray(at, at + chunk)));
  return Buffer.concat([...pieces, splitter.end()])
    .toString()
    .split('\n')
    .slice(0, -1);
}

const awkwardText = fc.string({ unit: fc.constantFrom(...'[]{},"\\ \n:N中', 'NaN', '-Infinity') });
const records = fc.array(fc.dictionary(awkwardText, fc.oneof(awkwardText, fc.jsonValue({ maxDepth: 3 }))), {
  maxLength: 5,
});

test('an array splits into the records that JSON.parse finds, whatever the indentation and chunks', () => {
  fc.assert(
    fc.property(
      records,
      fc.constantFrom('', '  ', '\t'),
      fc.integer({ min: 1, max: 40 }),
      (array, indent, chunk) => {
        const text = JSON.stringify(array, null, indent).replaceAll('\n', '\r\n');
        expect(split(Buffer.from(text), chunk).map((line) => JSON.parse(line))).toEqual(JSON.parse(text));
      },
    ),
    runs(300),
  );
});

test('an array that is cut anywhere gives its whole records, then exactly one bad one', () => {
  fc.assert(
    fc.property(records, fc.nat(), (array, cut) => {
      const bytes = Buffer.from(JSON.stringify(array));
      const lines = split(bytes.subarray(0, 1 + (cut % (bytes.length - 1))), 7);
      expect(lines.slice(0, -1)).toEqual(
        array.slice(0, lines.length - 1).map((record) => JSON.stringify(record)),
      );
      expect(() => parseRecord(Buffer.from(lines[lines.length - 1]))).toThrow('cut short');
    }),
    runs(300),
  );
});

test('damaged arrays split alike in any chunks', () => {
  const array = Buffer.from(JSON.stringify(Object.values(rows).slice(0, 3), null, 1));
  fc.assert(
    fc.property(damagedBytes(array), (bytes) => void expect(split(bytes, 3)).toEqual(split(bytes, 1e6))),
    runs(200),
  );
});

test('bare NaN and Infinity become null, and nothing else changes', () => {
  fc.assert(
    fc.property(awkwardText, fc.constantFrom('NaN', 'Infinity', '-Infinity'), (text, word) => {
      const quoted = JSON.stringify(text);
      expect(parsePythonJson(`[${quoted}, ${word}, ${quoted}]`)).toEqual([text, null, text]);
    }),
    runs(500),
  );
});

test('a damaged label event is refused, or survives export and import unchanged', () => {
  const event = {
    rollout: 'a'.repeat(32),
    step: 1,
    label: -1,
    annotator: 'a',
    time: '2026-01-02T03:04:05.006Z',
    tag: 'logic',
    note: 'n',
  };
  const lines = fc.oneof(
    damagedValue(event).map((value) => Buffer.from(JSON.stringify(value))),
    damagedBytes(Buffer.from(JSON.stringify(event))),
  );
  fc.assert(
    fc.property(lines, (line) => {
      const parsed = unlessRefused(() => parseLabelEvent(line));
      const exported = parsed && labelEventLine(parsed);
      if (exported) expect(labelEventLine(parseLabelEvent(Buffer.from(exported)))).toBe(exported);
    }),
    runs(1000),
  );
});

test('a typed fraction is finite or NaN', () => {
  const typed = fc.string({ unit: fc.constantFrom(...'0019.e+-/% ') });
  fc.assert(
    fc.property(typed, (text) => Math.abs(parseFraction(text)) !== Infinity),
    runs(2000),
  );
});

test('a damaged image is shown within the limits or refused', async () => {
  const heads = [
    'ffd8ffe000104a464946',
    '474946383961',
    '52494646000000005745425056503858',
    `424d${'00'.repeat(12)}28000000`,
  ];
  const images = [
    png(1),
    ...heads.map((head) => Buffer.concat([Buffer.from(head, 'hex'), Buffer.alloc(40, 1)])),
  ];
  await fc.assert(
    fc.asyncProperty(fc.oneof(...images.map(damagedBytes)), async (bytes) => {
      const image = await loadImage({
        location: 'a',
        size: bytes.length,
        signature: '',
        read: async () => bytes,
      });
      return 'cause' in image || Math.abs(image.width * image.height) <= 1e8;
    }),
    runs(1000),
  );
});
