import { createServer } from 'node:http';
import { expect, test } from 'vitest';
import { startEditor } from '../support/editor';
import { listen, noProxyVariables, startProxy } from '../support/loopback';

test("the engine and the terminal follow the editor's http.proxy, also after it changes", async () => {
  const port = await listen(createServer((_, response) => response.end('{"data": [{"id": "policy"}]}')));
  const [inVariable, inSetting] = await Promise.all([1, 2].map(() => startProxy({ 'gpu.invalid': port })));
  const editor = await startEditor({
    env: { ...noProxyVariables, HTTP_PROXY: `http://${inVariable.host}`, HF_ENDPOINT: 'http://hub.invalid' },
  });
  const askServer = async ({ seen }: { seen: string[] }) => {
    seen.length = 0;
    await editor.command('PRM Lens: Choose Policy Server');
    await editor.input('http://gpu.invalid/v1', 'OpenAI-compatible');
    await editor.pick('policy');
    return seen;
  };
  expect(await askServer(inVariable)).toContain('GET gpu.invalid');

  // code-server takes this setting from the user's file only, which it does not watch.
  const { keyboard } = editor.page;
  await editor.command('Preferences: Open User Settings (JSON)');
  await editor.page.locator('.view-line', { hasText: 'workbench.startupEditor' }).click();
  for (const key of ['Control+Home', 'ArrowRight']) await keyboard.press(key);
  await keyboard.insertText(`"http.proxy": "http://${inSetting.host}",`);
  await keyboard.press('ControlOrMeta+s');
  await editor.page.getByRole('button', { name: 'Close Modal Editor' }).click();
  await expect.poll(() => askServer(inSetting), { timeout: 60_000 }).toContain('GET gpu.invalid');

  await editor.reload();
  expect(await askServer(inSetting)).toContain('GET gpu.invalid');

  await editor.command('Terminal: Create New Terminal');
  await editor.page.locator('.xterm-rows', { hasText: 'workspace' }).waitFor();
  await keyboard.type('prm-lens models prepare lab/prm\n');
  await expect.poll(() => inSetting.seen).toContain('GET hub.invalid');
});
