// Opens the sample in the user's VS Code or, without one, in code-server: npm start -- [--browser] [--port N]
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { buildAll } from './packaging/bundle';
import { hostTarget } from './packaging/targets';
import { quietSettings, startCodeServer, writeSettings } from './tools/code-server';
import { copyBuild } from './tools/extensions-folder';
import { findProgram, hasDesktop, run } from './tools/programs';

const home = resolve('.cache/start');
const workspace = join(home, 'prm-lens-sample');
const { values } = parseArgs({ options: { browser: { type: 'boolean' }, port: { type: 'string' } } });

async function openInBrowser(): Promise<void> {
  const profile = join(home, 'profile');
  const extensions = join(home, 'extensions');
  const password = randomBytes(12).toString('hex');
  await copyBuild(extensions);
  if (!existsSync(profile)) await writeSettings(profile, quietSettings);
  const server = await startCodeServer({
    profile,
    extensions,
    password,
    workspace,
    port: Number(values.port ?? 0),
  });
  const { port } = new URL(server.url);
  console.log(`
PRM Lens is running at ${server.url}
Password: ${password}

From another machine, first run: ssh -L ${port}:127.0.0.1:${port} THIS-HOST
Press Ctrl+C to stop.`);
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => process.exit(0));
  await once(server.process, 'exit');
  throw new Error(`code-server ended:\n${server.log()}`);
}

await buildAll();
await mkdir(workspace, { recursive: true });
// The extension opens the sample in a folder that holds this file.
await writeFile(join(workspace, '.prm-lens-open-sample'), '');

const macApp = '/Applications/Visual Studio Code.app/Contents/Resources/app/bin/code';
const editor = values.browser
  ? undefined
  : (findProgram('code', 'code-insiders', 'codium') ?? [macApp].find(existsSync));
if (editor && process.env.VSCODE_IPC_HOOK_CLI) {
  // In a Remote-SSH terminal, `code` can install an extension but cannot run one from its source folder.
  const { writeVsix } = await import('./packaging/vsix');
  await run(editor, ['--install-extension', await writeVsix(hostTarget()), '--force']);
  await run(editor, ['--new-window', workspace]);
} else if (editor && hasDesktop()) {
  await run(editor, ['--new-window', `--extensionDevelopmentPath=${resolve()}`, workspace]);
} else {
  await openInBrowser();
}
