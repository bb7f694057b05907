import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { dataPath, noData } from '../support/data';
import { startEditor } from '../support/editor';
import { tempFolder } from '../support/temp';

const expected = (name: string) => readFileSync(dataPath('expected', `select-${name}.jsonl`), 'utf8');

test.skipIf(noData)("selects from the palette, previews, saves, and exports the authors' bytes", async () => {
  const workspace = tempFolder();
  cpSync(dataPath('mc-dvqa'), join(workspace, 'dvqa'), { recursive: true });
  const editor = await startEditor({ workspace });
  const written = (name: string) => readFileSync(join(workspace, name), 'utf8');

  await editor.command('PRM Lens: Select Subset by BIS…');
  await editor.pick('Folder…');
  await editor.chooseFile(join(workspace, 'dvqa/'));
  await editor.pick('25 % at α 0.05');
  await editor.pick('Export as <prm>, hard labels');
  const view = await editor.webview();
  await view.getByText('BIS 25 %, α 0.05 keeps 449 of 1,800 rollouts.').waitFor();
  await editor.chooseFile(join(workspace, 'quarter.jsonl'));
  await editor.notification(/Wrote 449 rollouts of 1,800/);
  expect(written('quarter.jsonl')).toBe(expected('dvqa-a0.05-r0.25'));

  await view.getByText('Save Selection…').click();
  await editor.input('quarter');
  await editor.notification(/in:quarter/);

  await view.getByLabel('Ratio', { exact: true }).fill('10%');
  await view.getByLabel('α', { exact: true }).fill('0.2');
  await view.getByText('BIS 10 %, α 0.2 keeps 180 of 1,800 rollouts.').waitFor();
  await view.getByRole('group', { name: 'Overlap with saved selections' }).getByText('quarter').waitFor();
  await view.getByText('Export…').click();
  await editor.chooseFile(join(workspace, 'tenth.jsonl'));
  await editor.notification(/Wrote 180 rollouts/);
  expect(written('tenth.jsonl')).toBe(expected('dvqa-a0.2-r0.1'));
  await editor.command('Notifications: Clear All Notifications');
  expect(await editor.audit('select')).toEqual([]);

  // The list follows the preview, also back to one that was shown before.
  await view.getByRole('button', { name: '25 % at α 0.05' }).click();
  await view.getByText('keeps 449 of').waitFor();
  await view.getByRole('button', { name: 'Show in the list' }).click();
  await view.locator('.match-count').getByText('449 of 1,800').waitFor();

  const select = async (command: string, share: string, then: string) => {
    await editor.command(`PRM Lens: ${command}`);
    await editor.pick(share);
    await editor.pick(then);
  };
  for (const method of ['Low-MC', 'Mixed', 'Reliable', 'Random']) {
    await select(`Select ${method} Subset…`, '10 %', 'Preview it');
    await view.getByText(new RegExp(`^${method} 10 %.* keeps 180 of`)).waitFor();
  }
  await view.getByLabel('Seed').fill('7');
  await view.getByText('Random 10 %, seed 7 keeps').waitFor();
  // A ratio that is refused must not leave its first digit behind.
  await view.getByLabel('Ratio', { exact: true }).selectText();
  await editor.page.keyboard.type('15');
  await view.getByText('Type a number above 0, up to 1').waitFor();
  await view.getByText('Random 100 %, seed 7 keeps').waitFor();
  await editor.page.keyboard.press('Tab');
  expect(await view.getByLabel('Ratio', { exact: true }).inputValue()).toBe('0.1');
  // Nor may the seed outlast its draw.
  await select('Select Subset by BIS…', '10 % at α 0.2', 'Preview it');
  await view.getByText('BIS 10 %, α 0.2 keeps 180').waitFor();

  await editor.command('PRM Lens: Rerun Export…');
  await editor.chooseFile(join(workspace, 'quarter.jsonl'));
  await editor.chooseFile(join(workspace, 'again.jsonl'));
  await editor.notification('again.jsonl');
  expect(written('again.jsonl')).toBe(written('quarter.jsonl'));

  await editor.command('PRM Lens: Exclude Eval File from Selection…');
  await editor.chooseFile(join(workspace, 'tenth.jsonl'));
  await view.getByText(/Left out [\d,]+ rollouts sharing a question with .*tenth\.jsonl/).waitFor();
  await view.getByLabel('Limit to').fill('steps>=10');
  await view.getByText(/Left out [1-9][\d,]* rollouts outside the filter/).waitFor();

  await view.getByRole('group', { name: 'Overlap with saved selections' }).getByText('quarter').click();
  await view.getByText('449 of 1,800').waitFor();
  await view.getByText('in quarter', { exact: true }).waitFor();
  await editor.screenshot('select-membership');

  await editor.command('PRM Lens: Delete Saved Selection…');
  await editor.pick('quarter');
  await editor.dialog('Delete');
  await view.getByText('in quarter', { exact: true }).waitFor({ state: 'detached' });
  expect(readdirSync(join(workspace, '.prm-lens/selections'))).toEqual([]);

  await editor.command('Notifications: Clear All Notifications');
  await editor.command('PRM Lens: Show Overview');
  await view.getByText(/Could not find [\d,]+ images/).waitFor();
  expect(await editor.audit('overview')).toEqual([]);
  await view.getByRole('button', { name: 'Save "BIS" as SVG' }).click();
  await editor.chooseFile(join(workspace, 'bis.svg'));
  await expect.poll(() => written('bis.svg')).toContain('<svg');
  const bar = view.getByRole('button', { name: /^First error at step 2:/ });
  const count = /: ([\d,]+)/.exec((await bar.getAttribute('aria-label'))!)![1];
  await view.getByRole('button', { name: /^First error at step 1:/ }).press('ArrowRight');
  await editor.page.keyboard.press('Enter');
  await view.getByText(`${count} of 1,800`).waitFor();
  expect(editor.webviewErrors).toEqual([]);

  await editor.command('PRM Lens: Rerun Export…');
  await editor.chooseFile(join(workspace, 'quarter.meta.json'));
  await editor.chooseFile(join(workspace, 'never.jsonl'));
  await editor.notification("is not an export's manifest");
  await editor.command('Output: Show Output Channels...');
  await editor.pick('PRM Lens');
  await editor.page.getByText(/select\.rerun\sfailed/).waitFor();
});
