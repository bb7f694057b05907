import { isUtf8 } from 'node:buffer';
import { UserError } from '../domain/errors';
import { formatBytes } from '../domain/wording';
import { refused } from '../formats/json-bytes';
import { limits } from '../formats/limits';
import { parseRecord, readRecord } from '../formats/line';
import { rawFormat } from '../formats/raw';
import { RawScanner } from '../formats/raw-scanner';
import { blockTag } from './fingerprint';
import { forEachRun, lineFeed, type ByteRange } from './lines';
import { SegmentBuilder, type Segment } from './segment';

const scanner = new RawScanner();

function addParsedLine(builder: SegmentBuilder, line: Buffer, offset: number): void {
  try {
    const { format, rollouts } = readRecord(parseRecord(line));
    builder.formats.add(format);
    rollouts.forEach((rollout, part) => builder.addRollout(rollout, offset, line.length, part));
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    if (line.toString().trim() !== '') builder.addBadLine(error.message, error.code);
  }
}

function addScannedLine(builder: SegmentBuilder, offset: number, length: number): void {
  const { stepCount, numbers } = scanner;
  builder.formats.add(rawFormat.name);
  builder.addRow(offset, length, stepCount, 0, 0, scanner.responseEnd);
  for (let at = 0; at < 2 * stepCount; at += 2) builder.addStep(numbers[at], numbers[at + 1]);
}

function addLines(builder: SegmentBuilder, buffer: Buffer, from: number, to: number, offset: number): void {
  const scannable = isUtf8(buffer.subarray(from, to));
  while (from < to) {
    builder.lineCount++;
    let feed = scannable ? scanner.scan(buffer, from) : refused;
    if (feed === refused) {
      feed = buffer.indexOf(lineFeed, from);
      addParsedLine(builder, buffer.subarray(from, feed), offset + from);
    } else addScannedLine(builder, offset + from, feed - from);
    from = feed + 1;
  }
}

/** A range must start at a block's start, for the file's fingerprint to come out right. */
export function scanRange(range: ByteRange & { listedBadLines?: number }): Segment {
  const builder = new SegmentBuilder(range.listedBadLines);
  forEachRun(range, {
    run: (buffer, from, to, offset) => addLines(builder, buffer, from, to, offset),
    block: (bytes) => (builder.tags += blockTag(bytes)),
    overlong() {
      builder.lineCount++;
      builder.addBadLine(`it is longer than the limit of ${formatBytes(limits.lineBytes)}`);
    },
  });
  return builder.finish();
}
