import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { buildPortableSqlite, installNode20 } from '../../scripts/packaging/sqlite';
import { stageExtension } from '../../scripts/packaging/stage';
import { hostTarget } from '../../scripts/packaging/targets';
import { findConda } from '../../scripts/tools/install';
import { openEngine } from '../fixtures/engine';
import { rawRow } from '../fixtures/raw-rows';
import { runCli } from '../support/cli';
import { parseJsonLines, tempFolder, toJsonLines } from '../support/temp';

test.skipIf(process.platform !== 'linux' || !findConda())(
  'a Linux package shares its labels between Node 20 and 22, and one without the binary says what to do',
  { timeout: 600_000 },
  async () => {
    const installed = tempFolder();
    await buildPortableSqlite(hostTarget());
    await stageExtension(hostTarget(), installed);
    const onNode20 = { node: join(await installNode20(), 'bin/node'), cli: join(installed, 'dist/cli.js') };
    const labelled = tempFolder({ 'a.jsonl': toJsonLines([rawRow('bars', [16, 1, 0])]) });
    const engine = openEngine(labelled, [join(labelled, 'a.jsonl')]);
    await engine.list();
    await engine.label(await engine.stop(0), 1, -1);

    const read = await runCli(['labels', 'export', '--project', labelled], onNode20);
    expect(parseJsonLines(read.stdout), read.stderr).toMatchObject([{ step: 1, label: -1 }]);
    const cwd = tempFolder({ 'events.jsonl': read.stdout });
    const written = await runCli(['labels', 'import', 'events.jsonl'], { ...onNode20, cwd });
    expect(written.code, written.stderr).toBe(0);
    expect((await runCli(['labels', 'export'], { cwd })).stdout).toBe(read.stdout);

    rmSync(join(installed, `dist/native/better-sqlite3-node20-${hostTarget()}.node`));
    const refused = await runCli(['labels', 'export'], { ...onNode20, cwd });
    expect(refused).toMatchObject({ code: 1, signal: null });
    expect(refused.stderr).toMatch(/cannot open on Node 20.*Use Node 22\.14.*micromamba/);
  },
);
