import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';

import { scratchFolder, timeCli } from './measure';

/** A file of `count` synthetic label events on the first rollouts of a corpus, as `labels export` writes them. */
export async function labelEventFile(corpusFolder: string, count: number, annotator: string, cache?: string) {
  const { stdout } = await timeCli(['list', corpusFolder, '--json', '--limit', `${Math.ceil(count / 3)}`], {
    cache,
  });
  const steps = JSON.parse(stdout).rollouts.flatMap(({ id, steps }) =>
    Array.from({ length: steps }, (_, step) => ({ rollout: id, step })),
  );
  const events = steps.slice(0, count).map((step, at) => ({
    ...step,
    label: [1, 1, 1, 0, -1][at % 5],
    annotator,
    time: new Date(Date.UTC(2026, 0, 1) + at * 1000).toISOString(),
  }));
  const path = join(scratchFolder(), 'events.jsonl');
  await writeFile(path, events.map((event) => JSON.stringify(event)).join('\n'));
  return path;
}
