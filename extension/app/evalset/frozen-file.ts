import { hash } from 'node:crypto';
import { rolloutId } from '../../corpus/identity';
import { messageOf, UserError } from '../../domain/errors';
import { maxSetSize } from '../../domain/evalset/options';
import type { Rollout } from '../../domain/rollout';
import { formatCount } from '../../domain/wording';
import { parseRecord, readRecord } from '../../formats/line';
import { visualProcessBenchRow } from '../../formats/visual-process-bench';

export const frozenImagePattern = /^images\/[0-9a-f]{32}\.(png|jpg|gif|webp|bmp)$/;

/** Gold items, and the rest of the last question, come on top of a set's size. */
const maxLines = 3 * maxSetSize;

/** Only what an annotator may see: it is built from the parts that are wanted, never by removing the others. */
export function blindLine({ question, images, answer, steps }: Rollout): string {
  return `${JSON.stringify(visualProcessBenchRow({ question, images, answer, steps }, ''))}\n`;
}

/** Labels on a text that was changed on its way would fit no rollout of the lead's, so a pack carries this. */
export function digestOf(rollouts: Rollout[]): string {
  return hash('sha256', rollouts.map((rollout) => rolloutId(rollout)).join());
}

/** The rollouts of a frozen file, which may name no image but the set's own. */
export function readFrozen(bytes: Buffer, name: string): Rollout[] {
  const lines = bytes.toString().split('\n', maxLines + 1);
  if (lines.length > maxLines)
    throw new UserError(`${name} has more than the limit of ${formatCount(maxLines)} lines.`);
  return lines.flatMap((line, at) => {
    try {
      const rollouts = line.trim() === '' ? [] : readRecord(parseRecord(Buffer.from(line))).rollouts;
      const stray = rollouts.flatMap(({ images }) => images).find((path) => !frozenImagePattern.test(path));
      if (stray === undefined) return rollouts;
      throw new UserError(`it names the image ${stray}, which lies outside the set`);
    } catch (error) {
      throw new UserError(`Line ${at + 1} of ${name} cannot be used, because ${messageOf(error)}.`);
    }
  });
}
