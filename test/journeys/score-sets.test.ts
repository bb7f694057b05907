import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { drawBars } from '../fixtures/checkpoints/drawings';
import { families } from '../fixtures/checkpoints/families';
import { writeRandomCheckpoint } from '../fixtures/checkpoints/random-checkpoint';
import { rawRow } from '../fixtures/raw-rows';
import { runCli } from '../support/cli';
import { startEditor } from '../support/editor';
import { tempFolder, toJsonLines } from '../support/temp';

test('choose among score sets, import and rename one, and close the tab of a scoring job', async () => {
  const rows = Array.from({ length: 200 }, (_, id) =>
    rawRow(`r${id}`, [8, 0], { id, image: id ? 'rest.png' : 'first.png' }),
  );
  const workspace = tempFolder({
    'data.jsonl': toJsonLines(rows),
    'first.png': await drawBars(200, 100, 1),
    'rest.png': await drawBars(200, 100, 2),
    'early/run.jsonl': toJsonLines([{ id: 0, scores: [0.2, 0.9] }]),
    'late/run.jsonl': toJsonLines([{ id: 0, scores: [0.8, 0.1] }]),
    'mine.jsonl': toJsonLines([0, 1, 999].map((id) => ({ id, scores: [0.7, 0.6] }))),
  });
  writeRandomCheckpoint(join(workspace, 'prm'), { ...families[0].blueprint, tileSize: 112 });
  await runCli(['scores', 'import', 'early/run.jsonl', 'late/run.jsonl', '--data', 'data.jsonl'], {
    cwd: workspace,
  });
  const editor = await startEditor({
    workspace,
    settings: { 'prmLens.model': 'prm', 'prmLens.device': 'cpu' },
  });
  await editor.command('PRM Lens: Open Dataset');
  await editor.pick('Files…');
  await editor.chooseFile(join(workspace, 'data.jsonl'));
  let view = await editor.webview();
  const text = () => view.locator('body').innerText();
  const chosen = () => view.getByRole('combobox', { name: 'Scores' }).locator('visible=true');
  await view.getByRole('tab', { name: 'Model' }).click();
  await expect.poll(text).toContain('several score sets');
  expect(await editor.audit('score-sets-unchosen')).toEqual([]);
  await chosen().selectOption({ label: 'run.jsonl [early]' });
  await expect.poll(text).toContain('1 of 200 rollouts scored');

  await view.getByText('Import…').click();
  await editor.chooseFile(join(workspace, 'mine.jsonl'));
  await editor.input('my-prm', "The score set's name");
  expect(await editor.dialog('Import the Rest')).toContain('the id 999');
  await editor.notification('Imported 2 rollouts of my-prm');
  await view.getByText('Rename…').click();
  await editor.pick('my-prm');
  await editor.input('best', "The score set's name");
  await expect.poll(() => chosen().locator('option:checked').innerText()).toBe('best');

  await editor.command('PRM Lens: Score All Rollouts');
  await editor.notification(/Scoring/);
  await editor.command('View: Close All Editors');
  await expect
    .poll(async () => (await editor.notifications()).join(), { timeout: 120_000 })
    .toContain('Scored 200 rollouts');
  expect((await editor.notifications()).join()).not.toContain('Open a data set');

  writeFileSync(join(workspace, 'first.png'), await drawBars(200, 100, 3));
  await editor.notification('Scored 200 rollouts', 'Show Disagreements');
  view = await editor.webview();
  await view.getByRole('tab', { name: 'Model' }).click();
  await expect.poll(text).toContain('199 of 200 rollouts scored');
  await view.getByText('1 scored with other images').click();
  await expect.poll(text).toContain('Its image is not the one that was scored');
  expect(await editor.audit('score-sets-stale')).toEqual([]);
  expect(editor.webviewErrors).toEqual([]);
});
