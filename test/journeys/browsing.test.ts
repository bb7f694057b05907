import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startEditor } from '../support/editor';
import { parseJsonLines } from '../support/temp';

const slowly = { timeout: 30_000 };

test('the sample: filters, marks, blind mode, a failed write, themes and the terminal', async () => {
  const editor = await startEditor({
    settings: { 'prmLens.annotator': 'annotator-a', 'prmLens.keys': { negative: ['x'] } },
  });
  const { keyboard } = editor.page;
  await editor.command('PRM Lens: Open Sample');
  const view = await editor.webview();
  const focused = view.locator('.step.focused');
  const textOf = (selector: string) => expect.poll(() => view.locator(selector).innerText(), slowly);
  await view.locator('.picture img').waitFor();

  // A folder in the database's place makes every write fail.
  const database = join(editor.workspace, '.prm-lens/labels.db');
  mkdirSync(database, { recursive: true });
  await editor.label('1');
  await view.getByRole('alert').filter({ hasText: '1 edit not saved' }).waitFor();
  expect(await view.locator('.step[data-label]').count()).toBe(0);
  await editor.screenshot('not-saved');
  rmSync(database, { recursive: true });
  await view.getByRole('button', { name: 'Try Again' }).click();
  await view.locator('.step[data-label="1"]').waitFor();

  await view.getByRole('tab', { name: 'Overview' }).click();
  await editor.command('PRM Lens: Go to Next Disagreement');
  await textOf('.step.focused').toMatch(/disagrees[^]*low MC/);
  await editor.label('t', '1');
  await focused.getByText('perception').waitFor();
  await keyboard.press('n');
  await view.getByRole('textbox', { name: /Note on step/ }).waitFor();
  await keyboard.type('Reads 1, 2 and 3 <b>wrongly</b>\n');
  await focused.getByText('Reads 1, 2 and 3 <b>wrongly</b>').waitFor();
  await keyboard.press('x');
  await view.locator('.step[data-label="-1"]').waitFor();
  expect(await view.locator('.step[data-label]').count()).toBe(2);

  await view.getByRole('button', { name: '3 siblings' }).click();
  await textOf('.match-count').toBe('4 of 60');
  await view.getByRole('button', { name: 'Back to the previous filter' }).click();
  await textOf('.match-count').toBe('60 of 60');
  await keyboard.type('/is:low');
  await view.getByRole('option', { name: /is:low-mc/ }).waitFor();
  await editor.screenshot('completion');
  await keyboard.press('Tab');
  await keyboard.press('Enter');
  await view.getByRole('button', { name: 'Low-MC positives', pressed: true }).waitFor();
  await view.getByRole('combobox', { name: 'Sort' }).selectOption('disagreement');
  await textOf('.step.focused').toContain('low MC');
  await editor.page.locator('.activitybar [aria-label^="PRM Lens"]').first().click();
  await editor.page.getByRole('treeitem', { name: /synthetic-geometry/ }).waitFor();
  expect(await editor.audit('rollouts')).toEqual([]);

  await editor.page.getByRole('treeitem', { name: /synthetic-geometry/ }).click();
  await textOf('.match-count').toBe('20 of 60');
  await view.getByRole('combobox', { name: 'Sort' }).selectOption('file');
  await textOf('.rollout-title h2').toBe('synthetic-geometry #1');
  await view.getByRole('button', { name: 'Blind' }).click();
  await view.locator('.rollout-title').getByText('blind').waitFor();
  expect(await view.locator('main').innerHTML()).not.toMatch(
    /\/16\b|BIS|sparkline|disagree|Synthetic scores/,
  );
  await keyboard.press('s');
  await view.getByRole('button', { name: 'The question is broken' }).click();
  await textOf('.rollout-title h2').toBe('synthetic-geometry #2');
  await keyboard.press('?');
  await view.getByRole('dialog', { name: 'Keys' }).waitFor();
  expect(await editor.audit('keys')).toEqual([]);
  await keyboard.press('Escape');
  await editor.command('PRM Lens: Show Overview');
  await view.getByText('The Overview tab is hidden in blind mode.').waitFor();
  await view.getByRole('button', { name: 'Blind' }).click();
  await view.getByRole('tab', { name: 'Overview', selected: true }).press('Home');
  await view.locator('.bis').waitFor();

  await view.getByRole('button', { name: 'Raw line' }).click();
  await editor.page.locator('.view-line', { hasText: '"image"' }).waitFor();

  const events = join(editor.workspace, 'events.jsonl');
  writeFileSync(events, '');
  await editor.command('Terminal: Create New Terminal');
  await editor.page.locator('.xterm-rows', { hasText: 'workspace' }).waitFor();
  await keyboard.type('prm-lens labels export > events.jsonl\n');
  await expect
    .poll(() => parseJsonLines(readFileSync(events, 'utf8')).slice(-2), slowly)
    .toMatchObject([
      { label: -1, tag: 'perception', blind: false, annotator: 'annotator-a' },
      // Its scores were on screen before blind mode began.
      { step: null, skip: 'The question is broken', blind: false },
    ]);
  expect(editor.webviewErrors).toEqual([]);
});
