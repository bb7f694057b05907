import { spawn, type SpawnOptions } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';

const windows = process.platform === 'win32';

export const hasDesktop = (): boolean =>
  process.platform === 'linux'
    ? Boolean(process.env.DISPLAY || process.env.WAYLAND_DISPLAY)
    : !process.env.SSH_CONNECTION;

/** The first of these programs that is on the PATH. */
export function findProgram(...names: string[]): string | undefined {
  const folders = (process.env.PATH ?? '').split(delimiter);
  const endings = windows ? ['.exe', '.cmd'] : [''];
  return names
    .flatMap((name) => folders.flatMap((folder) => endings.map((ending) => join(folder, name + ending))))
    .find((path) => existsSync(path));
}

/** Runs a program to its end, on this terminal, and fails if it does. */
export async function run(program: string, args: string[], options: SpawnOptions = {}): Promise<void> {
  // Windows starts batch files only through a shell, which takes one command line.
  const child = program.endsWith('.cmd')
    ? spawn([program, ...args].map((word) => `"${word}"`).join(' '), {
        stdio: 'inherit',
        shell: true,
        ...options,
      })
    : spawn(program, args, { stdio: 'inherit', ...options });
  const [code, signal] = (await once(child, 'exit')) as [number | null, string | null];
  if (code !== 0) throw new Error(`${[program, ...args].join(' ')} ended with ${code ?? signal}.`);
}

export function npm(args: string[], options?: SpawnOptions): Promise<void> {
  const cli = process.env.npm_execpath;
  return cli
    ? run(process.execPath, [cli, ...args], options)
    : run(findProgram('npm') ?? 'npm', args, options);
}

/** Runs the command of one of the project's dependencies on this Node. */
export function runDependency(name: string, args: string[], command = name): Promise<void> {
  const manifest = join('node_modules', name, 'package.json');
  const { bin } = JSON.parse(readFileSync(manifest, 'utf8')) as { bin: string | Record<string, string> };
  return run(process.execPath, [
    join(dirname(manifest), typeof bin === 'string' ? bin : bin[command]),
    ...args,
  ]);
}
