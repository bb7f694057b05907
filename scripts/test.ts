// npm test -- [STAGE…]. A stage that fails does not stop the later ones.
import { readFile, rm } from 'node:fs/promises';
import { buildAll } from './packaging/bundle';
import { hostTarget } from './packaging/targets';
import { writeVsix } from './packaging/vsix';
import { runApiSuite, type Tally } from './tools/api-suite';
import { ensureChromium } from './tools/chromium';
import { installVsix } from './tools/extensions-folder';
import { runDependency } from './tools/programs';
import { enginesPython } from './tools/vllm';

const total: Tally = { passed: 0, failed: 0, skipped: 0 };

function count(tally: Tally): void {
  for (const key of ['passed', 'failed', 'skipped'] as const) total[key] += tally[key];
  if (tally.failed > 0) throw new Error(`${tally.failed} failed.`);
}

async function vitest(project: string): Promise<void> {
  const report = `.cache/${project}-results.json`;
  await rm(report, { force: true });
  try {
    await runDependency('vitest', [
      'run',
      '--project',
      project,
      '--reporter=default',
      '--reporter=json',
      `--outputFile=${report}`,
    ]);
  } finally {
    const results = JSON.parse(await readFile(report, 'utf8')) as Record<string, number>;
    count({
      passed: results.numPassedTests,
      failed: results.numFailedTests,
      skipped: results.numPendingTests,
    });
  }
}

async function lint(): Promise<void> {
  const checks = await Promise.allSettled([
    runDependency('eslint', ['.', '--max-warnings=0']),
    runDependency('prettier', ['--check', '.']),
    runDependency('dependency-cruiser', ['extension', 'webview'], 'depcruise'),
    runDependency('knip', []),
  ]);
  const failures = checks.flatMap((check) => (check.status === 'rejected' ? [String(check.reason)] : []));
  if (failures.length > 0) throw new Error(failures.join('\n'));
}

async function journeys(): Promise<void> {
  if (process.platform === 'win32') return console.log('Skipped: code-server does not run on Windows.');
  await ensureChromium();
  await installVsix(await writeVsix(hostTarget()));
  await vitest('journeys');
}

async function engines(): Promise<void> {
  process.env.PYTHON = await enginesPython();
  await vitest('engines');
}

const generated = ['package.json', 'docs/reference.md'];
const readGenerated = (): Promise<string[]> =>
  Promise.all(generated.map((path) => readFile(path, 'utf8').catch(() => '')));
const beforeBuild = await readGenerated();

async function manifest(): Promise<void> {
  const afterBuild = await readGenerated();
  const stale = generated.filter((_, at) => afterBuild[at] !== beforeBuild[at]);
  if (stale.length > 0) throw new Error(`The build changed ${stale.join(' and ')}. Commit the result.`);
}

const stages: Record<string, () => Promise<void>> = {
  manifest,
  lint,
  types: () => runDependency('typescript', [], 'tsc'),
  unit: () => vitest('unit'),
  system: () => vitest('system'),
  vscode: async () => count(await runApiSuite()),
  journeys,
  engines,
};

/** The engines take gigabytes and many minutes, so they run only when named. */
const usualStages = Object.keys(stages).filter((name) => name !== 'engines');

const chosen = process.argv.length > 2 ? process.argv.slice(2) : usualStages;
if (!chosen.every((name) => Object.hasOwn(stages, name))) {
  console.error(`The stages are: ${Object.keys(stages).join(', ')}.`);
  process.exit(2);
}

await buildAll();
const summary: string[] = [];
for (const name of chosen) {
  console.log(`\n=== ${name} ===`);
  const started = performance.now();
  const outcome = await stages[name]().then(
    () => 'ok',
    (error: unknown) => {
      console.error(error);
      process.exitCode = 1;
      return 'FAILED';
    },
  );
  summary.push(`${name.padEnd(10)}${outcome.padEnd(8)}${Math.round((performance.now() - started) / 1000)} s`);
}
console.log(
  `\n${summary.join('\n')}\n\n${total.passed} passed, ${total.failed} failed, ${total.skipped} skipped`,
);
