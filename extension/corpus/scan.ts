import { UserError } from '../domain/errors';
import { formatBytes } from '../domain/wording';
import { limits } from '../formats/limits';
import { parseRecord, readRecord } from '../formats/line';
import { forEachLine, type ByteRange } from './lines';
import { SegmentBuilder, type Segment } from './segment';

function addLine(builder: SegmentBuilder, line: Buffer, offset: number): void {
  try {
    const { format, rollouts } = readRecord(parseRecord(line));
    builder.formats.add(format);
    rollouts.forEach((rollout, part) => builder.addRollout(rollout, offset, line.length, part));
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    if (line.toString().trim() !== '') builder.addBadLine(error.message);
  }
}

export function scanRange(range: ByteRange): Segment {
  const builder = new SegmentBuilder();
  forEachLine(range, {
    line(buffer, from, to, offset) {
      builder.lineCount++;
      addLine(builder, buffer.subarray(from, to), offset);
    },
    overlong() {
      builder.lineCount++;
      builder.addBadLine(`it is longer than the limit of ${formatBytes(limits.lineBytes)}`);
    },
  });
  return builder.finish();
}
