import { copyFileSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { UserError } from '../../../extension/domain/errors';
import { labelEventLine } from '../../../extension/domain/marks';
import { listBackups } from '../../../extension/store/backups';
import { Project } from '../../../extension/store/project';
import { restoreFromBackup } from '../../../extension/store/restore';
import { runs } from '../../fixtures/formats/damage';
import { runCli } from '../../support/cli';
import { tempFolder } from '../../support/temp';
import { idOf, labelOf } from './labels';
import { openProject, range, storedIn } from './projects';

const page = 4096;

function label(root: string, numbers: number[]) {
  const project = new Project(root);
  project.labelsFile.write(() => numbers.forEach((n) => project.labels.record(labelOf(n))));
  project.close();
  return project.labelsFile.path;
}

/** Rollouts 0 to 99 are in a backup, and 100 to 299 only in the database. */
function labelledProject() {
  const root = tempFolder();
  const path = label(root, range(0, 100));
  const backups = listBackups(path);
  label(root, range(100, 300));
  for (const later of listBackups(path)) if (!backups.includes(later)) rmSync(later);
  return { root, path, bytes: readFileSync(path) };
}

const holding = (bytes: Buffer, n: number) => page * Math.floor(bytes.indexOf(`${idOf(n)}`) / page);

test.each([
  ['has lost its first page', (bytes: Buffer) => bytes.fill(0, 0, page), 300],
  [
    'has lost a page of labels',
    (bytes: Buffer) => bytes.fill(0, holding(bytes, 150), holding(bytes, 150) + page),
    270,
  ],
  ['is cut short', (bytes: Buffer) => bytes.subarray(0, 0.8 * bytes.length), 200],
  ['is empty', () => Buffer.alloc(0), 100],
  ['is some other file', () => Buffer.from('not a database'.repeat(999)), 100],
])('a database that %s is never written, and is restored', async (_, damage, atLeast) => {
  const { root, path, bytes } = labelledProject();
  const damaged = damage(bytes);
  writeFileSync(path, damaged);
  const project = openProject(root);
  expect(() => project.labels.record(labelOf(999))).toThrow('is damaged, and has been left as it is');
  expect(readFileSync(path).equals(damaged)).toBe(true);

  const { damagedCopy } = JSON.parse((await runCli(['labels', 'restore', '--json'], { cwd: root })).stdout);
  expect(readFileSync(damagedCopy).equals(damaged)).toBe(true);
  const whole = [...project.labels.all().values()].filter((marks) => marks.length === 2);
  expect(whole.length).toBeGreaterThanOrEqual(atLeast);
  expect(range(0, 100).every((n) => project.labels.marksOf(idOf(n)).length === 2)).toBe(true);
  project.labels.record(labelOf(999));
  expect(openProject(root).labels.marksOf(idOf(999))).toHaveLength(2);
});

test('salvage needs no backup, and never makes up a label', () => {
  const { root, path, bytes } = labelledProject();
  const reference = new Project(root);
  const genuine = new Set(reference.labels.history().map(labelEventLine));
  reference.close();
  const scratches = fc.array(
    fc.tuple(fc.noBias(fc.nat(bytes.length)), fc.uint8Array({ minLength: 1, maxLength: 30 })),
    { minLength: 30, maxLength: 60 },
  );
  let salvaged = 0;
  fc.assert(
    fc.property(scratches, (edits) => {
      const damaged = Buffer.from(bytes).fill(0, 0, 16);
      for (const [at, patch] of edits) Buffer.from(patch).copy(damaged, at);
      rmSync(dirname(path), { recursive: true });
      mkdirSync(dirname(path));
      writeFileSync(path, damaged);
      try {
        salvaged += restoreFromBackup(path).salvaged;
      } catch (error) {
        return error instanceof UserError;
      }
      const project = new Project(root);
      const events = project.labels.history().map(labelEventLine);
      project.close();
      return events.every((event) => genuine.has(event));
    }),
    runs(15),
  );
  expect(salvaged).toBeGreaterThan(15 * 400);
});

test('a missing database is not started afresh while it has backups, and a damaged backup is passed over', () => {
  const root = tempFolder();
  const path = label(root, [1]);
  label(root, [2]);
  writeFileSync(listBackups(path)[0], 'damaged'.repeat(99));
  rmSync(path);
  expect(() => label(root, [3])).toThrow('is missing, but has backups');
  restoreFromBackup(path);
  expect(storedIn(root)).toEqual([1]);
  expect(() => restoreFromBackup(path)).toThrow('is sound, so nothing was restored');
});

test('a window that was open through a restore writes to the restored file', () => {
  const { root, path } = labelledProject();
  const window = openProject(root);
  expect(window.labels.all().size).toBe(300);
  rmSync(path);
  restoreFromBackup(path);
  expect(window.labels.all().size).toBe(100);
  window.labels.record(labelOf(500));
  expect(storedIn(root)).toEqual([...range(0, 100), 500]);
});

test('a newer database is refused by name, and neither a write nor a restore touches it', async () => {
  const { root, path, bytes } = labelledProject();
  // The header's user_version.
  bytes.writeUInt32BE(99, 60);
  writeFileSync(path, bytes);
  expect(() => label(root, [999])).toThrow('format version 99, from a newer PRM Lens');
  expect(await runCli(['labels', 'restore'], { cwd: root })).toMatchObject({ code: 1 });
  expect(readFileSync(path).equals(bytes)).toBe(true);
});

test('backups keep the latest six and the last of each of 14 days', () => {
  const root = tempFolder();
  const path = label(root, [1]);
  const [first] = listBackups(path);
  for (const day of range(10, 30)) {
    for (const hour of range(10, 14))
      copyFileSync(first, join(dirname(first), `labels-2020-01-${day}T${hour}-00-00-000Z.db`));
  }
  label(root, [2]);
  expect(
    listBackups(path)
      .slice(2)
      .map((backup) => basename(backup).slice(15, 20)),
  ).toEqual([
    ...['29T13', '29T12', '29T11', '29T10'],
    ...range(17, 29)
      .reverse()
      .map((day) => `${day}T13`),
  ]);
  expect(readdirSync(dirname(first))).toHaveLength(18);
});
