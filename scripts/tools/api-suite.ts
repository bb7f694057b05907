import { mkdir, mkdtemp, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { runTests } from '@vscode/test-electron';
import { build } from 'esbuild';
import { launchChromium } from './chromium';
import { quietSettings, startCodeServer, writeSettings } from './code-server';
import { toolPath } from './install';
import { hasDesktop } from './programs';

export interface Tally {
  passed: number;
  failed: number;
  skipped: number;
}

// The suite must lie inside the extension to be handed the same `vscode` object.
const suite = resolve('.cache/api-suite/index.cjs');
const timeLimit = 180_000;

interface Run {
  home: string;
  workspace: string;
  env: Record<string, string>;
}

async function onDesktop({ home, workspace, env }: Run): Promise<void> {
  await runTests({
    cachePath: toolPath('vscode'),
    extensionDevelopmentPath: resolve(),
    extensionTestsPath: suite,
    extensionTestsEnv: env,
    launchArgs: [workspace, '--disable-extensions', `--user-data-dir=${join(home, 'profile')}`],
  });
}

async function inCodeServer({ home, workspace, env }: Run): Promise<void> {
  const profile = join(home, 'profile');
  await writeSettings(profile, quietSettings);
  const browser = await launchChromium();
  const server = await startCodeServer({ profile, extensions: join(home, 'extensions'), env });
  try {
    const page = await browser.newPage();
    const remote = (path: string): string => `vscode-remote://${new URL(server.url).host}${encodeURI(path)}`;
    const payload = JSON.stringify([
      ['extensionDevelopmentPath', remote(resolve())],
      ['extensionTestsPath', remote(suite)],
    ]);
    // The workbench reports the end of a suite through these two hooks.
    await page.addInitScript(
      'codeAutomationLog = () => {}; codeAutomationExit = () => { window.suiteEnded = true; };',
    );
    await page.goto(`${server.url}?${new URLSearchParams({ folder: workspace, payload }).toString()}`);
    await page
      .waitForFunction('window.suiteEnded', undefined, { timeout: timeLimit, polling: 200 })
      .catch((cause) => {
        throw new Error(`The suite did not end. The server said:\n${server.log()}`, { cause });
      });
  } finally {
    await Promise.all([browser.close(), server.kill()]);
  }
}

/** Runs test/vscode inside a real extension host. */
export async function runApiSuite(): Promise<Tally> {
  await build({
    entryPoints: ['test/vscode/index.ts'],
    outfile: suite,
    bundle: true,
    platform: 'node',
    external: ['vscode'],
    logLevel: 'warning',
  });
  const home = await mkdtemp(join(tmpdir(), 'prm-lens-'));
  const workspace = join(home, 'workspace');
  const report = join(home, 'report.json');
  try {
    await mkdir(workspace);
    const env = { PRM_LENS_CACHE: join(home, 'cache'), PRM_LENS_SUITE_REPORT: report };
    await (hasDesktop() && !process.env.PRM_LENS_CODE_SERVER ? onDesktop : inCodeServer)({
      home,
      workspace,
      env,
    });
    const results = JSON.parse(await readFile(report, 'utf8')) as { name: string; failure?: string }[];
    for (const { name, failure } of results) console.log(failure ? ` × ${name}\n${failure}` : ` ✓ ${name}`);
    const failed = results.filter(({ failure }) => failure).length;
    return { passed: results.length - failed, failed, skipped: 0 };
  } finally {
    await rm(home, { recursive: true, force: true, maxRetries: 3 });
  }
}
