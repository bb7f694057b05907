// `prm-lens eval` on synthetic predictions of VisualProcessBench's size, and of ten times that.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { seededRandom } from '../../extension/domain/random';
import { medianRun, printTable, scratchFolder, timeCli } from './support/measure';

function writePredictions(path: string, steps: number, seed: number) {
  const [truth, noise] = [seededRandom(0), seededRandom(seed)];
  const entries = Array.from({ length: steps / 9 }, (_, at) => {
    const labels = Array.from({ length: 9 }, () => (truth() < 0.69 ? 1 : -1));
    return {
      data_source: `source-${at % 5}`,
      labels_per_step: labels,
      meta: { image_paths: [`${at}.png`], question: `Question ${at}. ${'word '.repeat(60)}` },
      prm_scores: [labels.map((label) => 0.8 * noise() + (label > 0 ? 0.2 : 0))],
    };
  });
  writeFileSync(path, JSON.stringify(entries, null, 2));
  return path;
}

const rows = [];
for (const steps of [27_000, 270_000]) {
  const [first, second] = [1, 2].map((seed) =>
    writePredictions(join(scratchFolder(), `${seed}.json`), steps, seed),
  );
  for (const [work, args] of [
    ['Fixed threshold', []],
    ['Cross-validated', ['--threshold', 'cross-validated']],
    ['Two models, paired', ['--against', second]],
  ] as const) {
    const { seconds, peakMb } = await medianRun(() => timeCli(['eval', first, '--json', ...args]));
    rows.push({ Work: work, Steps: steps, 'Time (s)': seconds, 'Peak memory (MB)': peakMb });
  }
}
printTable('prm-lens eval, from start to exit, with 1,000 bootstrap draws', rows);
