import { copyFileSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Frame } from 'playwright-core';
import { expect, test } from 'vitest';
import { startEditor } from '../support/editor';
import { parseJsonLines, tempFolder } from '../support/temp';
import { until, type Workbench } from '../support/workbench';

const slowly = { timeout: 60_000 };
const says = (view: Frame, text: string) =>
  expect.poll(() => view.locator('main').innerText(), slowly).toContain(text);
const press = (view: Frame, name: string | RegExp) => view.getByRole('button', { name }).first().click();

/** The visible webview, once it is the one that holds this. */
async function viewWith(editor: Workbench, selector: string) {
  await expect
    .poll(async () => (await editor.webview()).locator(selector).count(), slowly)
    .toBeGreaterThan(0);
  return editor.webview();
}

async function type(editor: Workbench, ...keys: string[]) {
  await editor.label(...keys);
}

async function answerPrompt(editor: Workbench, view: Frame, key: string, text: string) {
  await type(editor, key);
  await view.locator('.steps-pane input, .steps-pane textarea').fill(text);
  await type(editor, 'Enter');
}

/** Keeps every message that a page listens to, from its first line on. */
function recordMessages() {
  const { addEventListener } = window;
  const heard: string[] = [];
  Object.assign(window, { heard });
  window.addEventListener = (...args: Parameters<typeof addEventListener>) => {
    if (args[0] === 'message')
      addEventListener('message', (event) => void heard.push(JSON.stringify(event.data)));
    addEventListener(...args);
  };
}

test('a lead and two annotators go from a sample to an evaluated benchmark', async () => {
  const [post, laptop] = [tempFolder(), tempFolder()];
  const lead = await startEditor({ settings: { 'prmLens.annotator': 'lead' } });

  await lead.command('PRM Lens: Open Sample');
  await viewWith(lead, '.step');
  await lead.command('PRM Lens: New Eval Set');
  const form = await viewWith(lead, '.plan-fields');
  for (const [label, value] of Object.entries({
    ...{ Name: 'bench', Annotators: 'annotator-a, annotator-b' },
    ...{ Rollouts: '12', 'Gold items': '4' },
  }))
    await form.getByRole('textbox', { name: label, exact: true }).fill(value);
  await expect
    .poll(() => form.getByRole('row', { name: 'annotator-b' }).innerText(), slowly)
    .toMatch(/\t12\t/);
  await lead.screenshot('evalset-plan');
  expect(await lead.audit()).toEqual([]);
  await press(form, 'Create Eval Set');

  const board = await viewWith(lead, '.set-actions');
  await press(board, 'Answer Gold Items');
  await says(board, 'Rollout 1 of 4');
  await type(lead, ...Array(4).fill('Shift+Digit1'));
  await press(board, 'Back to Agreement');
  // The edit is not saved before the packs are written.
  await press(board, 'Edit the guideline');
  await lead.page.locator('.editor-instance .view-line', { hasText: 'How to label' }).click();
  await lead.page.keyboard.press('End');
  await lead.page.keyboard.type(' strictly');
  await press(board, 'Write Packs');
  await lead.chooseFile(post);
  await lead.notification('Wrote 2 packs');
  await lead.page.getByRole('tab', { name: 'guideline.md' }).click({ button: 'middle' });
  await lead.screenshot('evalset-new');
  await board.getByRole('tab', { name: 'Adjudicate' }).click();
  await says(board, 'No step is in dispute');

  // One annotator has a pack, and another name in their own settings.
  const [sent, pack] = [join(post, 'bench.annotator-a.prmpack'), join(laptop, 'bench.prmpack')];
  copyFileSync(sent, pack);
  const a = await startEditor({ workspace: laptop, settings: { 'prmLens.annotator': 'git-name' } });
  const openPack = () => a.page.getByRole('treeitem', { name: 'bench.prmpack' }).dblclick();
  // A new profile opens a pack as text until some moment after the extension is registered.
  await until('the pack to open', async () => {
    await openPack();
    const asText = a.page.getByRole('button', { name: 'Open Anyway' });
    await asText.or(a.page.locator('iframe.webview:visible')).first().waitFor();
    if (!(await asText.isVisible())) return true;
    await a.command('View: Close All Editors');
  });
  const viewA = await viewWith(a, '.picture img');
  await says(viewA, '0 of 12 rollouts done');
  expect(await viewA.locator('.set-bar strong').innerText()).toContain('annotator-a');
  expect(await viewA.locator('.rollout-title h2').innerText()).toBe('Rollout #1');
  await expect.poll(() => viewA.evaluate(() => document.hasFocus())).toBe(true);
  await a.screenshot('evalset-assignment');
  await type(a, 'g');
  await viewA
    .getByRole('dialog', { name: 'Guideline, version 2' })
    .getByText('How to label strictly')
    .waitFor();
  await a.screenshot('evalset-guideline');
  await type(a, 'g');
  await viewA.getByRole('dialog').waitFor({ state: 'detached' });
  await answerPrompt(a, viewA, 'n', 'a private doubt');
  // One label is undone and one rollout passed over, which "next unlabelled" must find.
  await type(a, '2', 'u', 'ArrowRight', ...Array(11).fill('Shift+Digit1'));
  await says(viewA, '11 of 12 rollouts done');
  await type(a, 'e', 'Shift+Digit1');
  await says(viewA, 'Every rollout is done');
  expect(await a.audit()).toEqual([]);
  const handIn = async (name: string) => {
    if (name === 'first.jsonl') await press(viewA, 'Return Labels');
    else await a.command('PRM Lens: Export Labels…');
    await a.chooseFile(join(post, name));
    await a.notification(name);
    await press(board, 'Import Labels');
    await lead.chooseFile(join(post, name));
  };
  await handIn('first.jsonl');

  // The other shares the lead's folder, where all that must stay hidden lies.
  const b = await startEditor({ workspace: lead.workspace });
  await b.page.context().addInitScript(recordMessages);
  await b.command('PRM Lens: Open Eval Set');
  await b.pick('bench: annotator-b');
  const viewB = await viewWith(b, '.picture img');
  // Negative on the first step of every rollout, so that those steps are disputed, and one skip.
  for (let rollout = 0; rollout < 11; rollout++) await type(b, '3', 'Shift+Digit1');
  await says(viewB, '11 of 12 rollouts done');
  await answerPrompt(b, viewB, 's', 'The picture is unreadable');
  await says(viewB, '12 of 12 rollouts done · 1 skipped');
  const heard = (await viewB.evaluate<string[]>('window.heard')).join('\n');
  expect(heard).toContain('The picture is unreadable');
  expect(heard).toContain('# How to label');
  expect(heard).not.toMatch(
    /annotator-a|private doubt|"(mc|bis|model|scores|fileLabel|gold|votes|decided)":/,
  );

  // The Adjudicate tab has been open since before the first vote.
  await says(board, 'One key settles the step');
  await board.getByRole('tab', { name: 'Agreement' }).click();
  await says(board, 'ready for audit');
  await says(board, '24 of 24 handed out');
  await board.getByRole('row', { name: 'annotator-a/1' }).getByRole('button').click();
  await says(board, 'Rollout 1 of 2');
  await board.locator('.votes').first().waitFor();
  // The note is still in its field when the split is sent back.
  await type(lead, 'n');
  await board.locator('.steps-pane input').fill('Read the axis again.');
  await lead.screenshot('evalset-audit');
  await press(board, 'Send Back…');
  await board.getByLabel('Note for annotator-a').fill('Check each first step.');
  await lead.screenshot('evalset-send-back');
  await board.getByRole('dialog').getByRole('button', { name: 'Send Back' }).click();
  await press(board, 'a new one');
  await lead.chooseFile(post);
  await expect.poll(() => readFileSync(sent).equals(readFileSync(pack)), slowly).toBe(false);

  copyFileSync(sent, pack);
  await openPack();
  await says(viewA, 'Check each first step.');
  await says(viewA, '12 of 12 rollouts done');
  await press(viewA, /^#\d+ step 1/);
  await says(viewA, 'The lead: Read the axis again.');
  await a.screenshot('evalset-sent-back');
  await type(a, '2');
  await viewA.locator('.step[data-label="0"]').waitFor();
  await handIn('second.jsonl');
  await says(board, 'mended, audit again');
  expect(await lead.audit('evalset-agreement')).toEqual([]);
  for (const split of ['annotator-a/1', 'annotator-b/1']) {
    await board.getByRole('row', { name: split }).getByRole('button').click();
    await press(board, 'Accept Split');
    await expect
      .poll(() => board.getByRole('row', { name: split }).innerText(), slowly)
      .toContain('\taccepted');
  }

  await press(board, 'Export…');
  const disputes = Number(/(\d+) disputed steps/.exec(await lead.dialog('Show Them'))![1]);
  await says(board, `Step 1 of ${disputes}`);
  await board.getByRole('tab', { name: 'Adjudicate' }).click();
  await says(board, 'One key settles the step');
  await board.locator('.step.focused .votes').waitFor();
  expect(await board.locator('main').innerText()).not.toContain('annotator-');
  await lead.screenshot('evalset-adjudicate');
  await type(lead, ...Array(disputes).fill('3'));
  await press(board, 'Back to Agreement');
  await says(board, 'ready to export');

  const out = join(post, 'bench');
  await press(board, 'Export…');
  await lead.chooseFile(out);
  await lead.notification('Wrote 12 test rollouts', 'Evaluate a Model');
  const rows = parseJsonLines(readFileSync(join(out, 'test.jsonl'), 'utf8'));
  const labels = rows.map((row) => row.response.process_correctness);
  expect(labels.flat().filter((label) => label === -1)).toHaveLength(disputes);
  expect(rows.flatMap((row) => row.image).every((image) => existsSync(join(out, image)))).toBe(true);

  const predictions = rows.map((row, at) => ({
    data_source: row.data_source,
    labels_per_step: labels[at],
    meta: { image_paths: row.image, question: row.question },
    prm_scores: [labels[at].map((label) => (label === -1 ? 0.1 : 0.9))],
  }));
  writeFileSync(join(post, 'predictions.json'), JSON.stringify(predictions));
  const evaluation = await viewWith(lead, '[role=tab][aria-selected=true]:text("Evaluate")');
  await press(evaluation, 'Import Scores');
  await lead.chooseFile(join(post, 'predictions.json'));
  await expect
    .poll(() => evaluation.locator('.figure', { hasText: 'Pooled F1' }).innerText(), slowly)
    .toContain('100.0');
  expect([lead, a, b].flatMap((editor) => editor.webviewErrors)).toEqual([]);
}, 600_000);
