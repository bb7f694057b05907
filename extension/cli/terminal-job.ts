import type { Job } from '../domain/job';
import { progressWriter } from '../domain/progress-text';

const redrawMilliseconds = 100;
const barWidth = 20;

export function clearProgress(): void {
  if (process.stderr.isTTY) process.stderr.write('\r\x1b[K');
}

/** Progress goes to a terminal only. The first Ctrl+C cancels cleanly, and a second ends the process at once. */
export function terminalJob(): Job {
  const controller = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => controller.abort());
  const write = progressWriter(Date.now);
  let due = Date.now() + redrawMilliseconds;
  return {
    signal: controller.signal,
    report(progress) {
      if (!process.stderr.isTTY || Date.now() < due) return;
      due = Date.now() + redrawMilliseconds;
      const filled = Math.round(barWidth * Math.min(1, progress.done / progress.total || 0));
      const line = `${'█'.repeat(filled).padEnd(barWidth, '░')} ${write(progress)}`;
      process.stderr.write(`\r${line.slice(0, process.stderr.columns - 1)}\x1b[K`);
    },
  };
}
