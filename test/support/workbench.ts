import { mkdirSync, mkdtempSync, realpathSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Browser, Frame, Page } from 'playwright-core';
import { launchChromium } from '../../scripts/tools/chromium';
import {
  quietSettings,
  startCodeServer,
  writeSettings,
  type CodeServer,
} from '../../scripts/tools/code-server';
import { testExtensions } from '../../scripts/tools/extensions-folder';
import { projectRoot } from './data';

export interface WorkbenchOptions {
  /** The folder to open. Defaults to an empty one. */
  workspace?: string;
  settings?: Record<string, unknown>;
  env?: Record<string, string>;
  extensions?: string;
  /** Opens the folder in Restricted Mode. */
  untrusted?: boolean;
}

const themes = {
  dark: ['Dark Modern', 'vs-dark'],
  light: ['Light Modern', 'vs'],
  'high-contrast': ['Dark High Contrast', 'hc-black'],
} as const;

const patience = 60_000;

/** Tries until the attempt gives something, for states that no single locator describes. */
export async function until<Value>(what: string, attempt: () => Promise<Value | undefined | false>) {
  for (const deadline = Date.now() + patience; Date.now() < deadline; await sleep(50)) {
    const value = await attempt();
    if (value) return value;
  }
  throw new Error(`Timed out waiting for ${what}.`);
}

/** Real VS Code (code-server in headless Chromium) with the extension installed, on a profile of its own. */
export class Workbench {
  page!: Page;
  server!: CodeServer;
  readonly workspace: string;
  /** Uncaught errors and console errors that came from the extension's webview code. */
  readonly webviewErrors: string[] = [];
  private readonly overrides = {};
  private browser?: Browser;
  private readonly home = realpathSync(mkdtempSync(join(tmpdir(), 'prm-lens-editor-')));
  private readonly profile = join(this.home, 'profile');

  constructor(private readonly options: WorkbenchOptions = {}) {
    this.workspace = options.workspace ?? join(this.home, 'workspace');
    mkdirSync(this.workspace, { recursive: true });
  }

  async start() {
    await this.configure({});
    await writeSettings(this.profile, {
      ...quietSettings,
      'files.simpleDialog.enable': true,
      'window.dialogStyle': 'custom',
      'security.workspace.trust.startupPrompt': 'never',
      'workbench.reduceMotion': 'on',
      'editor.cursorBlinking': 'solid',
      'terminal.integrated.gpuAcceleration': 'off',
      ...this.options.settings,
    });
    const [browser] = await Promise.all([launchChromium(), this.serve()]);
    this.browser = browser;
    const context = await browser.newContext({
      viewport: { width: 1440, height: 900 },
      permissions: ['clipboard-read', 'clipboard-write'],
    });
    context.setDefaultTimeout(patience);
    this.page = await context.newPage();
    this.page.on('pageerror', ({ stack = '' }) => {
      if (stack.includes('dist/webview')) this.webviewErrors.push(stack);
    });
    this.page.on('console', (message) => {
      if (message.type() === 'error' && message.location().url.includes('dist/webview')) {
        this.webviewErrors.push(message.text());
      }
    });
    await this.reload();
    return this;
  }

  private async serve(port?: number) {
    this.server = await startCodeServer({
      profile: this.profile,
      extensions: this.options.extensions ?? testExtensions,
      port,
      workspaceTrust: this.options.untrusted,
      env: { PRM_LENS_CACHE: join(this.home, 'cache'), ORT_DISABLE_TELEMETRY: '1', ...this.options.env },
    });
  }

  /** Reloads the window, as "Developer: Reload Window" does. */
  async reload() {
    await this.page.goto(`${this.server.url}?folder=${encodeURIComponent(this.workspace)}`);
    // The icon comes when the extension is registered. A file opened sooner would go to the text editor.
    await this.page.locator('.activitybar [aria-label^="PRM Lens"]').first().waitFor({ state: 'attached' });
  }

  /** SIGKILL to the server, the extension host and everything that they started. */
  kill() {
    return this.server.kill();
  }

  /** Starts again on the same profile and address, so that the window finds its stored state. */
  async restart() {
    await this.kill();
    await this.page.goto('about:blank');
    await this.serve(Number(new URL(this.server.url).port));
    await this.reload();
  }

  async close() {
    await Promise.all([this.browser?.close(), this.server?.kill()]);
    rmSync(this.home, { recursive: true, force: true, maxRetries: 3 });
  }

  /** Overrides settings while the window runs, which takes them up a moment later. */
  configure(settings: Record<string, unknown>) {
    // code-server watches the remote machine's settings, but not the user's.
    return writeSettings(this.profile, Object.assign(this.overrides, settings), 'Machine');
  }

  private get quickInput() {
    return this.page.locator('.quick-input-widget:visible');
  }

  private get quickField() {
    return this.quickInput.locator('.quick-input-box input');
  }

  /** The row whose label is `label`, else the first that holds it. */
  private async quickRow(label: string | RegExp) {
    const rows = this.quickInput.locator('.monaco-list-row');
    const exact = rows.filter({ has: this.page.getByText(label, { exact: true }) });
    return ((await exact.count()) ? exact : rows.filter({ hasText: label })).first();
  }

  /** Runs a command by its title in the palette, such as "PRM Lens: Open Sample". */
  async command(title: string) {
    // The palette lists an extension's commands only once it is registered, and does not refresh by itself.
    await until(`the command "${title}"`, async () => {
      try {
        await this.page.keyboard.press('F1');
        await this.quickField.fill(`>${title}`, { timeout: 3000 });
        await this.quickInput
          .locator('.monaco-list-row', { hasText: title })
          .first()
          .waitFor({ timeout: 1500 });
        await (await this.quickRow(title)).click({ timeout: 5000 });
        return true;
      } catch {
        if (await this.quickInput.count()) await this.page.keyboard.press('Escape');
      }
    });
  }

  /** Chooses an item of the open quick pick. In a list with check boxes this ticks it; then call `accept`. */
  async pick(label: string | RegExp) {
    await this.quickInput.locator('.monaco-list-row', { hasText: label }).first().waitFor();
    await (await this.quickRow(label)).click();
  }

  async accept() {
    await this.quickField.press('Enter');
  }

  /** Answers an input box, once its title, prompt or placeholder matches `prompt`. */
  async input(text: string, prompt: string | RegExp = /./) {
    await until(`an input box that asks ${prompt}`, async () => {
      const asked = `${await this.quickInput.innerText()} ${await this.quickField.getAttribute('placeholder')}`;
      return typeof prompt === 'string' ? asked.includes(prompt) : prompt.test(asked);
    });
    await this.quickField.fill(text);
    await this.accept();
  }

  /** Answers an open or save dialog with an absolute path. */
  async chooseFile(path: string) {
    const idle = () =>
      until(
        'the file dialog',
        async () => !(await this.quickInput.locator('.monaco-progress-container.active').count()),
      );
    await until('a file dialog', async () => (await this.quickField.inputValue()).startsWith('/'));
    await idle();
    // Without the slash, a press of OK may only step into the folder.
    const typed = statSync(path, { throwIfNoEntry: false })?.isDirectory() ? join(path, '/') : path;
    // The dialog rewrites its field while it lists a folder, so the path is entered until it stays.
    await until(`the dialog to take ${path}`, async () => {
      await this.quickField.fill(typed);
      await sleep(400);
      await idle();
      return (await this.quickField.inputValue()).replace(/\/$/, '') === path.replace(/\/$/, '');
    });
    await this.quickInput.locator('.quick-input-action .monaco-button:visible').first().click();
  }

  /** Waits for a notification and returns its text. With `button`, clicks that. */
  async notification(text: string | RegExp, button?: string) {
    const item = this.page.locator('.notification-list-item', { hasText: text }).first();
    const message = await item.locator('.notification-list-item-message').innerText();
    if (button) await item.getByRole('button', { name: button }).click();
    return message;
  }

  notifications() {
    return this.page.locator('.notification-list-item-message').allInnerTexts();
  }

  /** Presses a button of a modal dialog and returns what the dialog said. */
  async dialog(button: string) {
    const box = this.page.locator('.monaco-dialog-box');
    const message = await box.locator('.dialog-message-container').innerText();
    await box.getByRole('button', { name: button, exact: true }).click();
    return message;
  }

  /** The document of the visible webview, once it has drawn something. */
  webview(): Promise<Frame> {
    return until('a webview', async () => {
      for (const element of await this.page.locator('iframe.webview:visible').elementHandles()) {
        const inner = await (await element.contentFrame())?.$('#active-frame').catch(() => undefined);
        const frame = await inner?.contentFrame();
        if (await frame?.evaluate('document.body?.innerText.trim()').catch(() => undefined)) return frame!;
      }
    });
  }

  async theme(name: keyof typeof themes) {
    const [label, className] = themes[name];
    await this.command('Preferences: Color Theme');
    await this.input(label, /theme/i);
    await this.page.locator(`.monaco-workbench.${className}`).waitFor();
    // Webviews get the new colours by a message.
    await sleep(500);
  }

  resize(width: number, height = 900) {
    return this.page.setViewportSize({ width, height });
  }

  /** Writes .cache/screenshots/NAME.png. */
  async screenshot(name: string) {
    const path = join(projectRoot, '.cache/screenshots', `${name}.png`);
    await this.page.screenshot({ path });
    return path;
  }

  /** What axe finds against WCAG 2.1 AA in the webview, a line for each element. */
  async axe(): Promise<string[]> {
    const frame = await this.webview();
    await frame.evaluate((await import('axe-core')).default.source);
    return frame.evaluate(`axe
      .run(document.body, { runOnly: ['wcag2a', 'wcag2aa', 'wcag21a', 'wcag21aa'] })
      .then(({ violations }) =>
        violations.flatMap(({ id, nodes }) => nodes.map((node) => id + ': ' + node.html + ' ' + node.failureSummary)))`);
  }
}
