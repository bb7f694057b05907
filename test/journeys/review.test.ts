import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { dataPath, noData } from '../support/data';
import { startEditor } from '../support/editor';
import { parseJsonLines } from '../support/temp';

async function openInEditor(editor, kind: string, path: string) {
  await editor.command('PRM Lens: Open Dataset');
  await editor.pick(kind);
  await editor.chooseFile(path);
  const view = await editor.webview();
  await view.locator('.rollout-title h2').waitFor();
  return view;
}

test.skipIf(noData)(
  'a reviewer estimates the noise of mc-dvqa, hunts, and exports a corrected subset',
  async () => {
    const editor = await startEditor({ settings: { 'prmLens.annotator': 'annotator-a' } });
    let view = await openInEditor(editor, 'Folder', dataPath('mc-dvqa'));
    const button = (name: string) => view.getByRole('button', { name, exact: true });
    const bar = () => view.locator('.queue-bar').innerText();
    // These labels are synthetic: the keys go round without reading the steps.
    const label = async (from: number, to: number, keyAt: (position: number) => string) => {
      for (let position = from; position < to; position++) {
        await view
          .locator('.queue-bar')
          .getByText(`#${position + 1}`, { exact: true })
          .waitFor();
        await editor.label(keyAt(position));
      }
    };

    await editor.command('PRM Lens: Review Low-MC Positives');
    await view.getByRole('button', { name: '50', exact: true }).click();
    await editor.screenshot('review-start');
    expect(await editor.audit()).toEqual([]);
    await button('Start Estimate').click();
    await label(0, 20, (position) => '1132'[position % 4]);
    await expect.poll(bar).toMatch(/20 of 50 labelled · [\d.]+ s a label/);
    expect(await view.locator('.queue-view .inspector').innerText()).not.toMatch(/BIS|\d+\/16|low MC/);
    await editor.screenshot('review-estimate');
    expect(await editor.audit()).toEqual([]);

    for (const tabs of [0, 1]) {
      await editor.command('PRM Lens: Toggle Blind Mode');
      await expect.poll(() => view.getByRole('tab', { name: 'Noise' }).count()).toBe(tabs);
      await expect.poll(bar).toMatch(/#21\s+20 of 50 labelled/);
    }
    await view.locator('.queue-view .step.focused .step-number').click();
    await editor.page.keyboard.press('u');
    await expect.poll(bar).toMatch(/#20\s+19 of 50 labelled/);
    await editor.reload();
    view = await editor.webview();
    await expect.poll(bar).toMatch(/#20\s+19 of 50 labelled/);
    await view.locator('.queue-view .step.focused .step-number').click();
    await label(19, 50, (position) => '1132'[position % 4]);
    await button('Show the Noise').click();

    const curve = () => view.getByRole('group', { name: 'By MC score' }).innerText();
    await view.getByText('50 labels in Estimate 1').waitFor();
    await view.getByRole('group', { name: 'BIS against random' }).waitFor();
    const measured = await curve();
    expect(measured).toMatch(/1\/16\s+223\s+11\s[^\n]*95\.0 %/);
    await editor.screenshot('review-noise');
    expect(await editor.audit()).toEqual([]);
    const mark = view.getByRole('button', { name: /^1\/16: \d+ of 11 negative/ });
    const negatives = /: (\d+) of/.exec(await mark.getAttribute('aria-label'))[1];
    await mark.click();
    await expect
      .poll(() => view.locator('.match-count').innerText())
      .toMatch(new RegExp(`^${negatives} of `));

    await editor.command('PRM Lens: Review Low-MC Positives');
    await view.getByLabel('Steps', { exact: true }).and(view.locator('input')).fill('10');
    await button('Start Hunt').click();
    await view.getByText('MC 1/16: pseudo-positive probability 95 %').waitFor();
    await editor.theme('light');
    await editor.screenshot('review-hunt');
    await view.locator('.queue-view .step.focused .step-number').click();
    await label(0, 10, () => '3');
    await button('Show the Corrections').click();
    await view.getByRole('group', { name: 'What human labels change' }).waitFor();
    expect(await curve()).toBe(measured);
    await editor.screenshot('review-corrections');

    await button('Export as a Patch…').click();
    await editor.chooseFile(join(editor.workspace, 'patch.jsonl'));
    await editor.notification('Wrote the patch');
    const patch = parseJsonLines(readFileSync(join(editor.workspace, 'patch.jsonl'), 'utf8'));
    expect(patch.filter(({ before, after }) => before === 1 / 16 && after === 0)).toHaveLength(
      10 + Number(negatives),
    );

    await button('Select with Corrections').click();
    await view.getByText(/keeps 449 of 1,800/).waitFor();
    await view.getByText('Export…').click();
    await editor.chooseFile(join(editor.workspace, 'subset.jsonl'));
    await editor.notification(/Wrote 449 rollouts/);
    const written = (name: string) => readFileSync(join(editor.workspace, name), 'utf8');
    expect(written('subset.jsonl')).not.toBe(
      readFileSync(dataPath('expected/select-dvqa-a0.05-r0.25.jsonl'), 'utf8'),
    );
    const manifest = readdirSync(editor.workspace).find((name) => /^subset.*manifest/.test(name));
    expect(written(manifest)).toMatch(/"corrections"[^]*"neutral": "keep"/);
    expect(editor.webviewErrors).toEqual([]);
  },
);

test.skipIf(noData)(
  "imported predictions give the BIS evaluator's table, and a cell opens its steps",
  async () => {
    const editor = await startEditor();
    const predictions = dataPath('expected/scoring-predictions.json');
    const view = await openInEditor(editor, 'File', dataPath('visualprocessbench/scoring.jsonl'));
    await editor.command('PRM Lens: Evaluate Model');
    await view.getByRole('button', { name: 'Import Scores…' }).click();
    await editor.chooseFile(predictions);
    await view
      .getByLabel('Threshold', { exact: true })
      .and(view.locator('select:visible'))
      .selectOption('tuned-on-test');
    const table = view.getByRole('group', { name: /threshold 0\.1809, tuned on test/ });
    expect(await table.innerText()).toMatch(
      /Overall, weighted\s+93\s+54\.17[^]*Overall, pooled\s+93\s+55\.07/,
    );
    await editor.screenshot('review-evaluate');
    expect(await editor.audit()).toEqual([]);

    await view.getByRole('button', { name: 'LaTeX' }).first().click();
    await expect
      .poll(() => editor.page.evaluate('navigator.clipboard.readText()'))
      .toContain('MathVision\\_MINI & 69 & 54.90');
    await view
      .getByRole('group', { name: /Confusion matrix/ })
      .getByRole('button', { name: '21' })
      .click();
    await expect.poll(() => view.locator('.step.focused').innerText()).toContain('negative');
    await view.getByRole('tab', { name: 'Evaluate' }).click();
    await table.waitFor();
    expect(editor.webviewErrors).toEqual([]);

    await editor.command('PRM Lens: Evaluate Predictions File');
    await editor.chooseFile(predictions);
    await editor.pick('Fixed');
    await editor.input('0.1809', 'positive at');
    await editor.page.locator('.view-line', { hasText: /weighted.\|.93.\|.54\.17/ }).waitFor();
  },
);
