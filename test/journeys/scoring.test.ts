import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { families } from '../fixtures/checkpoints/families';
import { writeRandomAdapter, writeRandomCheckpoint } from '../fixtures/checkpoints/random-checkpoint';
import { startEditor } from '../support/editor';
import { startStandIn } from '../support/stand-in-engine';
import { parseJsonLines, tempFolder } from '../support/temp';

test('choose a checkpoint, score with it, and find where it disagrees with MC', async () => {
  const workspace = tempFolder();
  writeRandomCheckpoint(join(workspace, 'my-mprm'), { ...families[0].blueprint, tileSize: 112 });
  const editor = await startEditor({ workspace });
  await editor.command('PRM Lens: Open Sample');
  const view = await editor.webview();
  const text = () => view.locator('body').innerText();
  const openTab = () => view.getByRole('tab', { name: 'Model' }).click();
  await openTab();
  await expect.poll(text).toContain('No model gave these scores');
  await editor.screenshot('model-sample');

  await view.getByText('Choose Model…').click();
  await editor.pick('Hub id or path');
  await editor.input('my-mprm');
  await editor.notification(/my-mprm is ready. Protocol: BIS and MM-PRM/, 'Score This Rollout');
  await expect.poll(text, { timeout: 60_000 }).toContain('1 of 60 rollouts scored');
  expect(await text()).toMatch(/CPU, fp32[^]*CUDA: /);

  await editor.notification('No GPU could be used', 'Show Device');
  await editor.command('PRM Lens: Score All Rollouts');
  await editor.notification(/Scored 59 rollouts .* 1 rollout had scores already/);
  await expect.poll(text).toContain('60 of 60 rollouts scored');
  await view.getByText('The template, with two steps').click();
  expect(await editor.audit('model-scored')).toEqual([]);

  await view
    .getByRole('button', { name: /^MC 0, model/ })
    .first()
    .click();
  await expect
    .poll(() => view.getByRole('combobox', { name: /filter/i }).inputValue())
    .toMatch(/^mc=0 model>=/);
  await expect.poll(text).toMatch(/\b[1-9] of 60\b/);

  await editor.command('PRM Lens: Export Scores');
  await editor.pick('PRM Lens scores');
  await editor.chooseFile(join(workspace, 'scores.jsonl'));
  await editor.notification('Wrote the scores of 60 rollouts');
  const lines = parseJsonLines(readFileSync(join(workspace, 'scores.jsonl'), 'utf8'));
  expect(new Set(lines.map(({ set }) => set.name))).toEqual(new Set(['my-mprm (bis, fp32)']));

  await editor.command('PRM Lens: Toggle Blind Mode');
  await expect.poll(() => view.getByRole('tab', { name: 'Model' }).count()).toBe(0);
  expect(editor.webviewErrors).toEqual([]);
});

test('choose an adapter from another machine, name its base, and find its protocol after a reload', async () => {
  const workspace = tempFolder();
  const { blueprint, adapter } = families.find(({ name }) => name === 'Qwen-VL-PRM-lora')!;
  writeRandomCheckpoint(join(workspace, 'base'), blueprint);
  writeRandomAdapter(join(workspace, 'run/checkpoint-9'), '/mnt/cluster/models/tiny-qwen', adapter!);
  const editor = await startEditor({ workspace });
  await editor.command('PRM Lens: Open Sample');
  await editor.webview();
  await editor.command('PRM Lens: Choose Model');
  await editor.pick('Hub id or path');
  await editor.input('run/checkpoint-9');
  await editor.dialog('Choose Base…');
  await editor.pick('Hub id or path');
  await editor.input('base');
  await editor.notification(/run.checkpoint-9 is ready. Protocol: Baseline/, 'Score All');
  await editor.notification(/Scored 60 rollouts/);

  await editor.reload();
  await editor.command('PRM Lens: Open Sample');
  const view = await editor.webview();
  await view.getByRole('tab', { name: 'Model' }).click();
  await expect
    .poll(() => view.locator('body').innerText())
    .toMatch(/with a LoRA adapter[^]*a chat model as judge[^]*vllm serve \S*base .*--lora-modules/);
  expect(await editor.audit('model-adapter')).toEqual([]);
  expect(editor.webviewErrors).toEqual([]);
});

test('score through two servers that want a key, and again after a reload', async () => {
  const servers = [
    await startStandIn({ images: true, key: 'secret' }),
    await startStandIn({ images: true, key: 'secret' }),
  ];
  const editor = await startEditor();
  await editor.command('PRM Lens: Open Sample');
  await editor.webview();
  await editor.command('PRM Lens: Choose Model');
  await editor.pick('Server…');
  await editor.input(servers.map(({ endpoint }) => endpoint).join(' '), /vLLM or SGLang/);
  for (const { endpoint } of servers) await editor.input('secret', `The key for ${endpoint}`);
  await editor.notification(/is ready. Protocol: Baseline/, 'Score This Rollout');
  await expect.poll(async () => (await editor.webview()).locator('body').innerText()).toMatch(/baseline \d/);

  await editor.reload();
  await editor.command('PRM Lens: Open Sample');
  const view = await editor.webview();
  await view.getByRole('tab', { name: 'Model' }).click();
  await expect.poll(() => view.locator('body').innerText()).toContain(servers[1].endpoint);
  await editor.command('PRM Lens: Score All Rollouts');
  await editor.notification(/Scored 59 rollouts .* 1 rollout had scores already/);
  expect(await editor.audit('model-server')).toEqual([]);
  expect(editor.webviewErrors).toEqual([]);
});
