import { spawn, type SpawnOptions } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { projectRoot } from '../../support/data';

/** A folder that is removed when the benchmark ends. */
export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'prm-lens-bench-'));
  process.setMaxListeners(0).on('exit', () => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** A process and its descendants, as Linux lists them. */
export function processTree(pid: number): number[] {
  try {
    const children = readdirSync(`/proc/${pid}/task`).flatMap(
      (task) => readFileSync(`/proc/${pid}/task/${task}/children`, 'utf8').match(/\d+/g) ?? [],
    );
    return [pid, ...children.flatMap((child) => processTree(Number(child)))];
  } catch {
    return [pid];
  }
}

/** Resident memory now (VmRSS) or at its highest (VmHWM). NaN off Linux and for a process that has ended. */
export function memoryMb(pid: number, field: 'VmRSS' | 'VmHWM') {
  try {
    return (
      Number(new RegExp(`${field}:\\s*(\\d+)`).exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1]) / 1024
    );
  } catch {
    return NaN;
  }
}

/** Wall time from start to exit, and the summed peak memory of the process and its children. */
export async function timeProcess(program: string, args: string[], options: SpawnOptions = {}) {
  const started = performance.now();
  const child = spawn(program, args, { ...options, env: { ...process.env, ...options.env }, stdio: 'pipe' });
  const peaks = new Map<number, number>();
  const watcher = setInterval(() => {
    for (const pid of processTree(child.pid!))
      peaks.set(pid, memoryMb(pid, 'VmHWM') || (peaks.get(pid) ?? NaN));
  }, 25);
  const ended = Promise.all([text(child.stdout), text(child.stderr), once(child, 'exit')]);
  const [stdout, stderr, [code]] = await ended.finally(() => clearInterval(watcher));
  const seconds = (performance.now() - started) / 1000;
  if (code !== 0) throw new Error(`${program} ${args.join(' ')} ended with ${code}:\n${stderr}`);
  const peakMb = [...peaks.values()].filter(Boolean).reduce((sum, peak) => sum + peak, 0) || NaN;
  return { seconds, peakMb, stdout };
}

/** Times the built `prm-lens`. Pass the same `cache` again for a warm index; the default is a cold one. */
export function timeCli(args: string[], { cache = scratchFolder(), cwd = scratchFolder() } = {}) {
  return timeProcess(process.execPath, [join(projectRoot, 'dist/cli.js'), ...args], {
    cwd,
    env: { PRM_LENS_CACHE: cache },
  });
}

/** The nearest-rank percentile; 0.5 is the median. */
export const percentile = (values: number[], share: number) =>
  values.toSorted((a, b) => a - b)[Math.max(0, Math.ceil(values.length * share) - 1)];

/** Runs one measurement several times and keeps the run with the median time. */
export async function medianRun<Run extends { seconds: number }>(measure: () => Promise<Run>, runs = 3) {
  const results: Run[] = [];
  while (results.length < runs) results.push(await measure());
  return results.sort((a, b) => a.seconds - b.seconds)[Math.floor(runs / 2)];
}

/** Prints a Markdown table, ready for the docs. */
export function printTable(title: string, rows: Record<string, string | number>[]) {
  const columns = [...new Set(rows.flatMap(Object.keys))];
  const show = (value: string | number = NaN) => {
    if (typeof value === 'string') return value;
    return Number.isNaN(value)
      ? '–'
      : value.toLocaleString('en', { maximumFractionDigits: value < 10 ? 2 : value < 100 ? 1 : 0 });
  };
  const cells = [columns, ...rows.map((row) => columns.map((column) => show(row[column])))];
  const widths = columns.map((_, at) => Math.max(3, ...cells.map((row) => row[at].length)));
  cells.splice(
    1,
    0,
    widths.map((width) => '-'.repeat(width)),
  );
  const lines = cells.map((row) => `| ${row.map((cell, at) => cell.padEnd(widths[at])).join(' | ')} |`);
  console.log(`\n${title}\n\n${lines.join('\n')}`);
}
