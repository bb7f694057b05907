import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { seededRandom } from '../../../extension/domain/random';
import { runCli } from '../../support/cli';
import { tempFolder, toJsonLines } from '../../support/temp';
import { idOf, labelOf } from './labels';
import { buildLabeller, openProject, range, storedIn } from './projects';

const kills = Number(process.env.PRM_LENS_KILLS ?? 50);

function start(labeller: string, ...args: (string | number)[]) {
  const child = spawn(process.execPath, [labeller, ...args.map(String)]);
  let output = '';
  child.stdout.on('data', (chunk) => (output += chunk));
  const ended = Promise.all([text(child.stderr), once(child, 'close')]).then(([stderr]) => ({
    stderr,
    saved: output.split('\n').slice(0, -1).map(Number),
  }));
  return { child, ended };
}

test(`${kills} kills at random moments lose no saved label and leave the database sound`, async () => {
  const [labeller, root] = [buildLabeller(), tempFolder()];
  const journal = join(root, '.prm-lens/labels.db-journal');
  const random = seededRandom(8);
  const saved: number[] = [];
  let midCommit = 0;
  for (let round = 0; round < kills; round++) {
    const { child, ended } = start(labeller, root, 'annotator-a', round * 10_000, (round + 1) * 10_000);
    // One in four dies while it starts, opens the file or mends it after the last kill.
    if (round % 4 === 0) await sleep(30 + random() * 60);
    else await Promise.race([once(child.stdout, 'data'), ended]).then(() => sleep(random() * 25));
    child.kill('SIGKILL');
    const outcome = await ended;
    expect(outcome.stderr).toBe('');
    saved.push(...outcome.saved);
    midCommit += Number(existsSync(journal) && statSync(journal).size > 0);
  }
  const stored = new Set(storedIn(root));
  expect(saved.filter((n) => !stored.has(n))).toEqual([]);
  expect(stored.size - saved.length).toBeLessThanOrEqual(kills);
  expect(openProject(root).labelsFile.read((file) => file.pragma('integrity_check', { simple: true }))).toBe(
    'ok',
  );
  expect(midCommit, 'kills that interrupted a write').toBeGreaterThan(0);
  if (process.env.PRM_LENS_KILLS) console.log({ kills, midCommit, saved: saved.length, stored: stored.size });
}, 600_000);

test('three labellers and two imports start a project at once, and an open window sees them all', async () => {
  const labeller = buildLabeller();
  const events = range(0, 300).flatMap((n) =>
    labelOf(n).edits.map((edit) => ({
      ...edit,
      rollout: idOf(n),
      annotator: 'imported',
      time: '2026-01-01T00:00:00Z',
    })),
  );
  const root = tempFolder({ 'events.jsonl': toJsonLines(events) });
  const window = openProject(root);
  const polling = setInterval(() => window.labels.refresh(), 5);
  const names = ['annotator-a', 'annotator-b', 'annotator-c'];
  const outcomes = await Promise.all([
    ...names.map((name) => start(labeller, root, name, 0, 150).ended),
    ...[1, 2].map(() => runCli(['labels', 'import', 'events.jsonl', '--project', root], { cwd: root })),
  ]).finally(() => clearInterval(polling));
  expect(outcomes.map(({ stderr }) => stderr)).toEqual(['', '', '', '', '']);
  for (const name of names) expect(storedIn(root, name)).toEqual(range(0, 150));
  expect(window.labels.history()).toHaveLength(3 * 300 + 600);
  expect([...window.labels.counts().values()].sort()).toEqual([300, 300, 300, 600]);
});
