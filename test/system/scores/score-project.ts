import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { rawRow } from '../../fixtures/raw-rows';
import { runCli } from '../../support/cli';
import { parseJsonLines, tempFolder, toJsonLines } from '../../support/temp';

/** Rollouts of two steps, one for each of these ids. */
export const rowsWithIds = (...ids: unknown[]) => ids.map((id, row) => rawRow(`r${row}`, [8, 0], { id }));

/** A folder with `data.jsonl`, and the command line run in it. */
export function scoreProject(rows: object[] | string, files: Parameters<typeof tempFolder>[0] = {}) {
  const cwd = tempFolder({ 'data.jsonl': typeof rows === 'string' ? rows : toJsonLines(rows), ...files });
  const run = (...args: string[]) => runCli(args, { cwd });
  const succeed = async (...args: string[]) => {
    const { code, stdout, stderr } = await run(...args);
    expect({ code, stderr }).toMatchObject({ code: 0 });
    return stdout;
  };
  const json = async (...args: string[]) => JSON.parse(await succeed(...args, '--json'));
  const lines = (name: string) => parseJsonLines(readFileSync(join(cwd, name), 'utf8'));
  return {
    cwd,
    run,
    succeed,
    json,
    lines,
    importLines(content: object[] | string, name = 'mine', ...args: string[]) {
      writeFileSync(join(cwd, 'in.jsonl'), typeof content === 'string' ? content : toJsonLines(content));
      return run('scores', 'import', 'in.jsonl', '--data', 'data.jsonl', '--name', name, ...args);
    },
    /** A set's scores, by line of the data set. */
    async stored(name = 'mine', ...args: string[]) {
      await succeed(
        'scores',
        'export',
        'data.jsonl',
        '--scores',
        name,
        '--out',
        'out.jsonl',
        '--force',
        ...args,
      );
      return Object.fromEntries(lines('out.jsonl').map(({ line, scores, error }) => [line, scores ?? error]));
    },
    names: async () => (await json('scores', 'list')).map(({ name }) => name),
  };
}

export const failure = (text: string | RegExp) => ({
  code: 1,
  stderr: typeof text === 'string' ? expect.stringContaining(text) : expect.stringMatching(text),
});
