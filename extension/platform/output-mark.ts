import { hash } from 'node:crypto';
import { closeSync, existsSync, openSync, readFileSync, readSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';

// A hidden file beside an output keeps it out of the folder's data set. It holds hashes of the output's first
// bytes, so that a file which the user later puts under the same name is theirs.

const headBytes = 256;

export function markPath(output: string): string {
  return join(dirname(output), `.${basename(output)}.prm-lens-output`);
}

function stampOf(path: string, length = headBytes): string {
  const file = openSync(path, 'r');
  try {
    const head = Buffer.alloc(length);
    const read = readSync(file, head);
    return `${read} ${hash('sha256', head.subarray(0, read))}`;
  } finally {
    closeSync(file);
  }
}

function matchingStamps(output: string): string[] {
  if (!existsSync(markPath(output)) || !existsSync(output)) return [];
  return readFileSync(markPath(output), 'utf8')
    .split(/\r?\n/)
    .filter((stamp) => /^\d{1,3} /.test(stamp) && stamp === stampOf(output, parseInt(stamp)));
}

export function isMarked(output: string): boolean {
  return matchingStamps(output).length > 0;
}

/** The mark for `draft`, which is to become `output`. It also fits the output that is there until then. */
export function markText(output: string, draft: string): string {
  return `${[...new Set([stampOf(draft), ...matchingStamps(output)])].join('\n')}\n`;
}

/** For an output that grows in place. The mark of an empty file fits any, so mark it again once it has rows. */
export function markOutput(output: string): void {
  writeFileSync(markPath(output), `${stampOf(output)}\n`);
}
