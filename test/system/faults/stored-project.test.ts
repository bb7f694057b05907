import { cpSync, readFileSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runCli } from '../../support/cli';
import { parseJsonLines, tempFolder } from '../../support/temp';
import { openProject } from './projects';

// The fixture is what the first release stored, with synthetic labels and scores. It is never written again:
// a release that changes a format adds a migration, and a fixture of its own.
const fixture = join(import.meta.dirname, '../../fixtures/project-version-1');

function restored() {
  const cwd = tempFolder();
  cpSync(fixture, cwd, { recursive: true });
  renameSync(join(cwd, 'stored'), join(cwd, '.prm-lens'));
  const run = async (...args: string[]) => {
    const { code, stdout, stderr } = await runCli(args, { cwd });
    expect({ code, stderr }).toMatchObject({ code: 0 });
    return stdout;
  };
  const linesWhere = async (path: string, filter: string) =>
    JSON.parse(await run('list', path, '--where', filter, '--json')).rollouts.map(({ line }) => line);
  return { cwd, run, linesWhere };
}

test('labels of version 1 are all there, on the same rollouts, and can be undone', async () => {
  const { cwd, run, linesWhere } = restored();
  const events = readFileSync(join(cwd, 'label-events.jsonl'), 'utf8');
  expect(parseJsonLines(await run('labels', 'export'))).toEqual(parseJsonLines(events));
  expect(await run('labels', 'import', 'label-events.jsonl')).toContain(' 0 new');
  expect(await linesWhere('data', 'by:annotator-b')).toEqual([2]);
  expect(await linesWhere('mapped.jsonl', 'by:annotator-b')).toEqual([1]);
  expect(openProject(cwd).labels.revert({ annotator: 'annotator-b', view: 'fixture' }, 'undo')).toMatchObject(
    { step: 1 },
  );
});

test('scores, selections, queues and eval sets of version 1 open', async () => {
  const { run, linesWhere } = restored();
  const [scored] = parseJsonLines(readFileSync(join(fixture, 'scores.jsonl'), 'utf8'));
  expect(JSON.parse(await run('scores', 'list', '--json'))).toMatchObject([{ key: scored.set.key }]);
  expect(await linesWhere('data', 'model<0.2')).toEqual([3]);
  expect(await linesWhere('data', 'in:first')).toEqual([1, 6]);
  expect(JSON.parse(await run('noise', 'data', '--json'))).toMatchObject({
    queues: ['Estimate 1'],
    labelled: 6,
  });
  expect(await run('evalset', 'status', 'pilot')).toContain('annotator-b');
});

test('the migration of scores keeps each set and score, and a score file of version 1 adds nothing', async () => {
  const { cwd, run } = restored();
  const [scored] = parseJsonLines(readFileSync(join(fixture, 'scores.jsonl'), 'utf8'));
  const exported = async () => {
    await run('scores', 'export', 'data', '--set', 'Synthetic scores', '--out', 'back.jsonl', '--force');
    return parseJsonLines(readFileSync(join(cwd, 'back.jsonl'), 'utf8'));
  };
  // SQLite keeps the format version at this place in its header.
  const version = () => readFileSync(join(cwd, '.prm-lens/scores.db')).readUInt32BE(60);
  expect(version()).toBe(1);
  expect(await exported()).toEqual([{ ...scored, source: 'sums', line: 3 }]);
  expect(version()).toBe(2);
  await run('scores', 'import', 'scores.jsonl', '--data', 'data');
  expect(await exported()).toEqual([{ ...scored, source: 'sums', line: 3 }]);
  expect(JSON.parse(await run('scores', 'list', '--json'))).toEqual([{ ...scored.set, rollouts: 1 }]);
});
