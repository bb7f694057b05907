import { existsSync } from 'node:fs';
import { chromium, type Browser } from 'playwright-core';
import { findProgram, run, runDependency } from './programs';

function findChromium(): string | undefined {
  return [
    process.env.PRM_LENS_CHROMIUM,
    findProgram('chromium', 'google-chrome', 'chromium-browser', 'microsoft-edge'),
    '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome',
    chromium.executablePath(),
  ].find((path) => path && existsSync(path));
}

/** Root takes Debian's package. Everyone else gets Playwright's build in their own cache. */
export async function ensureChromium(): Promise<void> {
  if (findChromium()) return;
  if (process.getuid?.() === 0 && existsSync('/etc/debian_version') && !existsSync('/etc/lsb-release')) {
    const env = { ...process.env, DEBIAN_FRONTEND: 'noninteractive' };
    await run('apt-get', ['update', '-qq'], { env });
    await run('apt-get', ['install', '-qqy', '--no-install-recommends', 'chromium', 'fonts-dejavu-core'], {
      env,
    });
  } else {
    await runDependency('playwright-core', ['install', '--no-shell', 'chromium']);
  }
}

export async function launchChromium(): Promise<Browser> {
  await ensureChromium();
  return chromium.launch({
    executablePath: findChromium(),
    args: [
      '--disable-gpu',
      '--disable-quic',
      '--disable-background-networking',
      '--disable-component-update',
    ],
  });
}
