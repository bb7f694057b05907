// Starting, answering and reopening review queues in real VS Code, from the click or key to the painted step.
import { setTimeout as sleep } from 'node:timers/promises';
import { chosenCorpora, type Corpus } from './support/corpus';
import { percentile, printTable, scratchFolder } from './support/measure';
import { startProbedEditor, timeInPage, waitInPage } from './support/probed-editor';

const stepShown = `$('.queue-view .step.focused')`;
const place = `$('.queue-bar h2 + span')?.textContent`;

async function measure({ name, folder }: Corpus) {
  const { editor, host, newWindow } = await startProbedEditor(scratchFolder(), {});
  async function startPage() {
    await host('prmLens.show', { paths: [folder], tab: 'review', argument: {} });
    const view = await editor.webview();
    await waitInPage(view, `$('.review-card table')`);
    await sleep(500);
    return view;
  }
  async function timeOpening(button: string) {
    const view = await startPage();
    return timeInPage(view, 'click', '0', stepShown, () =>
      view.getByRole('button', { name: button }).click(),
    );
  }
  try {
    await newWindow();
    // These two run while the rollouts are still being identified in the background, which is the worst case.
    const figures = {
      'New Estimate, just after the first indexing (ms)': await timeOpening('Start Estimate'),
      'New Hunt, the same (ms)': await timeOpening('Start Hunt'),
    };
    await timeOpening('Continue Estimate 1');
    const view = await editor.webview();
    await view.locator('.queue-view .step.focused .step-number').click();
    const keys = [];
    while (keys.length < 50) {
      await editor.settled();
      keys.push(
        await timeInPage(view, 'keydown', place, `${place} !== before`, () =>
          editor.page.keyboard.press('3'),
        ),
      );
      await sleep(120);
    }
    // The Noise tab waits for the rollouts' ids, so the new window finds them cached.
    await view.getByRole('tab', { name: 'Noise' }).click();
    await waitInPage(view, `$('.chart svg')`);
    const settled = {
      'New Estimate (ms)': await timeOpening('Start Estimate'),
      'New Hunt (ms)': await timeOpening('Start Hunt'),
    };
    await newWindow();
    const continued = await timeOpening('Continue Estimate 1');
    const again = await editor.webview();
    const noise = await timeInPage(again, 'click', '0', `$('.chart svg')`, () =>
      again.getByRole('tab', { name: 'Noise' }).click(),
    );
    return {
      Corpus: name,
      ...settled,
      ...figures,
      'Continued in a new window (ms)': continued,
      'Key to next step, median (ms)': percentile(keys, 0.5),
      'Noise tab (ms)': noise,
    };
  } finally {
    await editor.close();
  }
}

const rows = [];
for (const corpus of await chosenCorpora('small', 'full')) rows.push(await measure(corpus));
printTable('Review queues of 200 steps', rows);
