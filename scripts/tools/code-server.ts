import { execFile, spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { findConda, installedTool, installFromCondaForge, installOnce } from './install';
import { npm } from './programs';

const condaRelease = '4.114.0';
const npmRelease = '4.117.0';

interface Installation {
  node: string;
  entry: string;
}

export interface CodeServerOptions {
  /** Holds the settings and the state of the window. */
  profile: string;
  extensions: string;
  /** The folder that the bare address opens. */
  workspace?: string;
  port?: number;
  /** Without one, every local user can open a terminal, which suits only a short test. */
  password?: string;
  workspaceTrust?: boolean;
  env?: Record<string, string>;
}

export interface CodeServer {
  url: string;
  process: ChildProcess;
  log(): string;
  /** Sends SIGKILL to the server, its extension hosts and their children at once. */
  kill(): Promise<void>;
}

/** Takes a conda environment, which brings its own Node, or code-server's own folder. */
function installationIn(folder: string): Installation | undefined {
  const entry = 'out/node/entry.js';
  return [
    { node: join(folder, 'bin/node'), entry: join(folder, 'share/code-server', entry) },
    { node: join(folder, 'lib/node'), entry: join(folder, entry) },
    { node: process.execPath, entry: join(folder, entry) },
  ].find((candidate) => existsSync(candidate.node) && existsSync(candidate.entry));
}

async function installFromNpm(folder: string): Promise<void> {
  const flags = ['--ignore-scripts', '--omit=dev', '--no-audit', '--no-fund', '--loglevel=error'];
  await npm(['install', '--prefix', folder, ...flags, `code-server@${npmRelease}`]);
  await npm(['install', '--prefix', join(folder, 'node_modules/code-server/lib/vscode'), ...flags]);
}

async function codeServerFolder(): Promise<string> {
  if (process.env.PRM_LENS_CODE_SERVER) return process.env.PRM_LENS_CODE_SERVER;
  const activeEnvironment = resolve(process.execPath, '../..');
  if (installationIn(activeEnvironment)) return activeEnvironment;
  const name = `code-server-${condaRelease}`;
  if (installedTool(name) ?? findConda()) return installFromCondaForge(name, [`code-server=${condaRelease}`]);
  return join(await installOnce(`code-server-npm-${npmRelease}`, installFromNpm), 'node_modules/code-server');
}

async function ensureCodeServer(): Promise<Installation> {
  const folder = await codeServerFolder();
  const installation = installationIn(folder);
  if (!installation) throw new Error(`${folder} holds no code-server. Check PRM_LENS_CODE_SERVER.`);
  return installation;
}

async function commandLine(options: CodeServerOptions): Promise<[string, string[], NodeJS.ProcessEnv]> {
  const { node, entry } = await ensureCodeServer();
  const { profile, extensions, password } = options;
  const config = join(profile, 'config.yaml');
  await mkdir(profile, { recursive: true });
  await writeFile(config, password ? `auth: password\npassword: "${password}"\n` : 'auth: none\n', {
    mode: 0o600,
  });
  // An editor's terminal sets variables that would send the command to that editor, or override the options.
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^(VSCODE_|CODE_SERVER_|VITEST|(HASHED_)?PASSWORD$|PORT$|NODE_(ENV|OPTIONS)$)/.test(name),
  );
  return [
    node,
    [entry, '--config', config, '--user-data-dir', profile, '--extensions-dir', extensions],
    { ...Object.fromEntries(inherited), EXTENSIONS_GALLERY: '{}', ...options.env },
  ];
}

export async function installExtension(vsix: string, options: CodeServerOptions): Promise<void> {
  const [node, args, env] = await commandLine(options);
  await promisify(execFile)(node, [...args, '--install-extension', vsix, '--force'], { env });
}

export async function startCodeServer(options: CodeServerOptions): Promise<CodeServer> {
  const [node, args, env] = await commandLine(options);
  args.push('--bind-addr', `127.0.0.1:${options.port ?? 0}`, '--ignore-last-opened');
  args.push('--disable-telemetry', '--disable-update-check', '--disable-proxy');
  args.push('--disable-getting-started-override');
  if (!options.workspaceTrust) args.push('--disable-workspace-trust');
  if (options.workspace) args.push(options.workspace);
  // A process group of its own lets one signal reach everything that the server started.
  const child = spawn(node, args, { env, detached: true, stdio: ['ignore', 'pipe', 'pipe'] });
  const exited = once(child, 'exit');
  const killGroup = (): void => {
    process.off('exit', killGroup);
    try {
      if (child.pid) process.kill(-child.pid, 'SIGKILL');
    } catch {
      // The group has already gone.
    }
  };
  process.on('exit', killGroup);

  let log = '';
  const url = await new Promise<string>((resolveUrl, reject) => {
    const record = (chunk: Buffer): void => {
      log += chunk.toString();
      const address = /HTTP server listening on (http:\S+)/.exec(log)?.[1];
      if (address) resolveUrl(address);
    };
    child.stdout.on('data', record);
    child.stderr.on('data', record);
    exited.then(() => reject(new Error(`code-server ended before it listened:\n${log}`)), reject);
  });
  const kill = async (): Promise<void> => {
    killGroup();
    await exited;
  };
  return { url, process: child, log: () => log, kill };
}

/** Settings for a window that shows nothing but what was asked for. */
export const quietSettings = {
  'workbench.startupEditor': 'none',
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'workbench.welcomePage.walkthroughs.openOnInstall': false,
  'workbench.tips.enabled': false,
  'workbench.colorTheme': 'Dark Modern',
  'chat.disableAIFeatures': true,
  'extensions.ignoreRecommendations': true,
  'git.enabled': false,
};

export async function writeSettings(
  profile: string,
  settings: Record<string, unknown>,
  level: 'User' | 'Machine' = 'User',
): Promise<void> {
  await mkdir(join(profile, level), { recursive: true });
  await writeFile(join(profile, level, 'settings.json'), JSON.stringify(settings, null, 2));
}
