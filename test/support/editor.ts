import { onTestFinished } from 'vitest';
import { Workbench, type WorkbenchOptions } from './workbench';

let started = 0;

/** Starts an editor that closes when the running test ends. A failed test leaves a screenshot of it. */
export async function startEditor(options?: WorkbenchOptions) {
  const editor = new Workbench(options);
  const number = ++started;
  onTestFinished(async ({ task }) => {
    if (task.result?.state === 'fail' && editor.page) {
      const path = await editor
        .screenshot(`failed-${task.name.replace(/\W+/g, '-').slice(0, 60)}-${number}`)
        .catch(String);
      console.error(
        [`Screenshot: ${path}`, ...editor.webviewErrors, editor.server.log().slice(-2000)].join('\n'),
      );
    }
    await editor.close();
  });
  return editor.start();
}
