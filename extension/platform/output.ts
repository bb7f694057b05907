import { existsSync, readFileSync, renameSync, statSync } from 'node:fs';
import { mkdir, open, rename, writeFile, type FileHandle } from 'node:fs/promises';
import { join } from 'node:path';
import { UserError } from '../domain/errors';
import { realPath, type Content } from './atomic-file';
import { lockFile, type FileLock } from './file-lock';
import { markPath, markText } from './output-mark';

// Every file that the user names is written here: under a lock, whole or not at all, and marked as an output.

export interface OutputRules {
  /** Files that the output must never replace, by whatever name or link. */
  inputs: readonly string[];
  /** Whether the user has agreed to replace an existing file. */
  force: boolean;
  /** Files that describe the output. Those that get no text are removed. */
  sideFiles?: readonly string[];
  /** False for an export, which is known by its manifest. */
  mark?: boolean;
  /** The lock on the output, where a job has taken it already. */
  lock?: FileLock;
}

/** The writers check this themselves. Call it before long work too, so that a refusal comes at once. */
export function checkOutput(path: string, { inputs, force }: OutputRules): void {
  if (!existsSync(path)) return;
  const existing = statSync(path, { bigint: true });
  for (const input of inputs) {
    const stats = statSync(input, { throwIfNoEntry: false, bigint: true });
    if (stats?.ino === existing.ino && stats.dev === existing.dev) {
      throw new UserError(
        `${path} is one of the inputs, and data sets are never written. Choose another file.`,
      );
    }
  }
  if (!existing.isFile()) throw new UserError(`${path} is not an ordinary file. Name a file to write.`);
  if (!force) throw new UserError(`${path} exists. Choose another name, or pass --force to replace it.`);
}

/** Writing the same text again replaces nothing. */
function holds(path: string, text: string): boolean {
  try {
    return readFileSync(path, 'utf8') === text;
  } catch {
    return false;
  }
}

type Move = [from: string, to: string];

/** Without a pause between them, and taken back if one fails. */
function moveAll([move, ...rest]: Move[]): void {
  renameSync(...move);
  try {
    if (rest.length > 0) moveAll(rest);
  } catch (error) {
    renameSync(move[1], move[0]);
    throw error;
  }
}

/** `write` fills the file, and sets the text of its side files by their paths. */
export async function withOutput<Result>(
  path: string,
  rules: OutputRules,
  write: (file: FileHandle, sideTexts: Map<string, string>) => Promise<Result>,
): Promise<Result> {
  const locks = new Map(rules.lock && [[path, rules.lock]]);
  const scratch = (file: string, name: 'new' | 'old'): string => {
    const lock = locks.get(file) ?? lockFile(file);
    locks.set(file, lock);
    return join(lock.folder, name);
  };
  const aside = (file: string): Move[] => (existsSync(file) ? [[realPath(file), scratch(file, 'old')]] : []);
  try {
    checkOutput(path, rules);
    const texts = new Map<string, string>();
    const draft = scratch(path, 'new');
    const handle = await open(draft, 'w');
    const result = await write(handle, texts).finally(() => handle.close());
    for (const [side, text] of texts) {
      await writeFile(scratch(side, 'new'), text);
      checkOutput(side, { ...rules, force: rules.force || holds(side, text) });
    }
    if (rules.mark !== false && /\.(jsonl?|ndjson|gz|parquet)$/i.test(path)) {
      texts.set(markPath(path), markText(path, draft));
      await writeFile(scratch(markPath(path), 'new'), texts.get(markPath(path)) ?? '');
    }
    // Under the lock, and as late as can be: another job may have finished since the first check.
    checkOutput(path, rules);
    for (const side of rules.sideFiles ?? []) checkOutput(side, { ...rules, force: true });
    // The old rows go first and the new ones come last, so that no rows ever stand beside others' side files.
    moveAll([
      ...(rules.sideFiles ? [path, ...rules.sideFiles].flatMap(aside) : []),
      ...[...texts.keys(), path].map((file): Move => [scratch(file, 'new'), realPath(file)]),
    ]);
    return result;
  } finally {
    for (const lock of locks.values()) if (lock !== rules.lock) lock.release();
  }
}

export function writeOutput(path: string, content: Content, rules: OutputRules): Promise<void> {
  return withOutput(path, rules, (file) => writeFile(file, content));
}

/** A new folder, which `write` fills under another name. */
export async function withOutputFolder<Result>(
  folder: string,
  write: (draft: string) => Promise<Result>,
): Promise<Result> {
  const lock = lockFile(folder);
  try {
    if (existsSync(folder)) throw new UserError(`${folder} exists. Name a new folder.`);
    const draft = join(lock.folder, 'new');
    await mkdir(draft);
    const result = await write(draft);
    await rename(draft, folder);
    return result;
  } finally {
    lock.release();
  }
}
