import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { rolloutId } from '../corpus/identity';
import type { ScoreSet } from '../domain/score-set';
import { bundlePath, samplePath } from '../platform/folders';
import type { Dataset } from './dataset';

/** Lets a newcomer see the model overlay without a download. The set says that no model made it. */
export function addSampleScores({ paths, corpus, workbench, options }: Dataset): void {
  if (paths[0] !== samplePath()) return;
  const { name, scores } = JSON.parse(
    readFileSync(bundlePath('..', 'media', 'sample-scores.json'), 'utf8'),
  ) as {
    name: string;
    scores: Record<string, number[][]>;
  };
  const set: ScoreSet = {
    key: 'sample',
    name,
    kind: 'synthetic',
    meaning: 'Made up for the sample. No model gave these scores.',
  };
  const results = corpus.files.flatMap(({ path, firstRow }) =>
    scores[basename(path)].map((steps, at) => ({
      rollout: rolloutId(corpus.read(firstRow + at)),
      scores: steps,
    })),
  );
  workbench.project.scores.save(set, results);
  options.scoreSet ??= set.key;
}
