import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { rawRows } from '../../fixtures/formats/rows';
import { cliPath, runCli } from '../../support/cli';
import { parseJsonLines, tempFolder, toJsonLines } from '../../support/temp';
import { buildLabeller, cannotMount, range, storedIn, withOwnMounts } from './projects';

function inSmallDisk(script: string, files: Record<string, string> = {}) {
  const root = tempFolder({ 'disk/.keep': '', ...files });
  const env = {
    ROOT: root,
    LABELLER: buildLabeller(),
    CLI: cliPath,
    PRM_LENS_CACHE: join(root, 'disk/cache'),
  };
  const { status, stderr } = withOwnMounts(
    `cd "$ROOT"; mount -t tmpfs -o size=400k none disk\n${script}`,
    env,
  );
  expect({ status, stderr }).toEqual({ status: 0, stderr: '' });
  return { root, read: (name: string) => readFileSync(join(root, name), 'utf8') };
}

describe.skipIf(cannotMount)('on a real file system', () => {
  test('a full disk fails the write by cause, keeps every saved label, and takes more once there is room', () => {
    const { root, read } = inSmallDisk(`
      "$NODE" "$LABELLER" disk annotator-a 0 100000 > saved 2> error || true
      mkdir full; cp -r disk/.prm-lens full
      mount -o remount,size=4m disk
      "$NODE" "$LABELLER" disk annotator-a 200000 200005 > later
      cp -r disk/.prm-lens .`);
    const saved = parseJsonLines(read('saved'));
    expect(saved.length).toBeGreaterThan(50);
    expect(read('error')).toContain('The disk is full');
    expect(storedIn(join(root, 'full'))).toEqual(saved);
    expect(storedIn(root)).toEqual([...saved, ...range(200_000, 200_005)]);
  });

  test('a read-only folder fails the write by cause, and its labels and data can still be read', () => {
    const { read } = inSmallDisk(
      `"$NODE" "$LABELLER" disk annotator-a 0 3 > saved
      cp a.jsonl disk; mkdir disk/new
      mount -o remount,ro disk
      "$NODE" "$LABELLER" disk annotator-a 3 4 > refused 2> error || true
      "$NODE" "$LABELLER" disk/new annotator-a 3 4 >> refused 2>> error || true
      "$NODE" "$CLI" labels export --project disk > events
      "$NODE" "$CLI" list disk/a.jsonl --project disk > listed`,
      { 'a.jsonl': toJsonLines(rawRows(5)) },
    );
    expect(read('refused')).toBe('');
    expect(read('error').match(/Its folder is read-only/g)).toHaveLength(2);
    expect(parseJsonLines(read('events'))).toHaveLength(6);
    expect(read('listed')).toContain('5 of 5');
  });

  test('scores and labels of format version 1 are read where they cannot be migrated', () => {
    const fixture = join(import.meta.dirname, '../../fixtures/project-version-1');
    const { read } = inSmallDisk(
      `mkdir disk/.prm-lens; cp "${fixture}"/stored/*.db disk/.prm-lens
      mount -o remount,ro disk
      "$NODE" "$CLI" list "${fixture}/data" --project disk --where 'model<0.2' --json > listed
      "$NODE" "$CLI" corrections "${fixture}/data" --project disk --json > corrections
      "$NODE" "$CLI" scores rename fixture other --project disk 2> error || true`,
    );
    expect(JSON.parse(read('listed')).rollouts).toMatchObject([{ line: 3 }]);
    expect(JSON.parse(read('corrections')).rollouts).toBeGreaterThan(0);
    expect(read('error')).toContain('Its folder is read-only');
  });

  test('a full disk leaves no half-written output or unpacked copy', () => {
    const { read } = inSmallDisk(
      `echo earlier > disk/out.jsonl
      "$NODE" "$CLI" list a.json 2> unpacking || true
      PRM_LENS_CACHE=cache "$NODE" "$CLI" select a.json --out disk/out.jsonl --force 2> selecting || true
      find disk -type f > left; cp disk/out.jsonl .`,
      { 'a.json': JSON.stringify(rawRows(20_000)) },
    );
    expect(read('unpacking')).toContain('set PRM_LENS_CACHE to another folder');
    expect(read('selecting')).toMatch(/no space left|disk is full/);
    expect([read('left'), read('out.jsonl')]).toEqual(['disk/out.jsonl\n', 'earlier\n']);
  });

  test('a disk with room for the rows but not for their side files keeps the earlier export whole', () => {
    const { read } = inSmallDisk(
      `export PRM_LENS_CACHE=cache
      "$NODE" "$CLI" convert a.jsonl --to prm --out disk/out.jsonl > /dev/null
      cat disk/out.* > before
      head -c 4096 /dev/zero > disk/room; cat /dev/zero > disk/filler 2> /dev/null || true; rm disk/room
      "$NODE" "$CLI" select a.jsonl --out disk/out.jsonl --force 2> error || true
      cat disk/out.* > after; ls -A disk > left`,
      { 'a.jsonl': toJsonLines(rawRows(8)) },
    );
    expect(read('error')).toMatch(/no space left|disk is full/);
    expect(read('after')).toBe(read('before'));
    expect(read('left')).toBe('filler\nout.jsonl\nout.manifest.json\nout.meta.json\n');
  });
});

test('a damaged index is built again', async () => {
  const cwd = tempFolder({ 'a.jsonl': toJsonLines(rawRows(50)) });
  const indexes = join(cwd, 'cache/indexes');
  const list = () =>
    runCli(['list', 'a.jsonl', '--where', 'is:mixed', '--json'], { cwd, env: { PRM_LENS_CACHE: 'cache' } });
  const expected = await list();
  expect(JSON.parse(expected.stdout).matches).toBe(10);
  const damages = [
    (bytes: Buffer) => bytes.fill(0x3f, 20, 60),
    // The scores are among the last columns.
    (bytes: Buffer) => bytes.fill(0x3f, bytes.length - 1200, bytes.length - 100),
    (bytes: Buffer) => bytes.subarray(0, -100),
    (bytes: Buffer) => bytes.subarray(0, 2),
  ];
  for (const damage of damages) {
    const paths = readdirSync(indexes).map((name) => join(indexes, name));
    const sizes = paths.map((path) => readFileSync(path).length);
    for (const path of paths) writeFileSync(path, damage(readFileSync(path)));
    expect(await list()).toEqual(expected);
    expect(paths.map((path) => readFileSync(path).length)).toEqual(sizes);
  }
});
