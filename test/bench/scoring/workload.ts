import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import PQueue from 'p-queue';
import { seededRandom } from '../../../extension/domain/random';
import type { Scorer } from '../../../extension/scorer/backend';
import { drawBars } from '../../fixtures/checkpoints/drawings';
import { commonWords } from '../../fixtures/checkpoints/random-checkpoint';

/** The rollouts of one question. */
export type Question = { question: string; steps: string[]; images: string[] }[];

/** 1, 3, 7 and 5 of InternVL's tiles. Each tile takes a CPU many seconds, so it gets fewer. */
export const imageSizes = { cpu: '448x448,448x448,800x400,448x448', gpu: '448x448,800x400,850x600,700x680' };

/**
 * As in VisualPRM400K: about 5.6 steps of 28 words. No two questions share an image, and no two rollouts a step. A
 * question's rollouts have as many words each, so PyTorch, which shares nothing, need only be timed on the first.
 */
export function questionInventor(folder: string, sizes: string) {
  const random = seededRandom(1);
  const between = (low: number, high: number) => low + Math.floor(random() * (high - low + 1));
  const sentence = (words: number) =>
    `${Array.from({ length: words }, (_, at) => (at % 9 === 8 ? between(1, 99) : commonWords[between(0, commonWords.length - 1)])).join(' ')}.`;
  let drawn = 0;
  return async (count: number, rolloutsEach: number) => {
    const questions: Question[] = [];
    for (let index = 0; index < count; index++) {
      const [width, height] = sizes.split(',')[index % sizes.split(',').length].split('x').map(Number);
      const image = join(folder, `${drawn++}.png`);
      await writeFile(image, await drawBars(width, height, between(0, 1e9)));
      const question = sentence(between(20, 50));
      const lengths = Array.from({ length: between(3, 8) }, () => between(14, 42));
      questions.push(
        Array.from({ length: rolloutsEach }, () => ({
          question,
          steps: lengths.map(sentence),
          images: [image],
        })),
      );
    }
    return questions;
  };
}

/** Gives rollouts a second, and the scores of each question's first rollout. */
export async function timeScorer(scorer: Scorer, questions: Question[]) {
  const start = performance.now();
  const results = await new PQueue({ concurrency: scorer.lookahead }).addAll(
    questions.map(
      (rollouts) => async () => scorer.score({ rollouts, images: [await readFile(rollouts[0].images[0])] }),
    ),
  );
  const failure = results.flatMap(({ outcomes }) => outcomes).find(({ error }) => error);
  if (failure) throw new Error(failure.error);
  return {
    rate: (1000 * questions.flat().length) / (performance.now() - start),
    scores: results.flatMap(({ outcomes }) => outcomes[0].scores!),
  };
}

/** The largest and the mean difference, as table cells. */
export function gapsBetween(scores: number[], wanted: number[]) {
  if (scores.length !== wanted.length)
    throw new Error(`There are ${scores.length} scores for ${wanted.length} steps.`);
  const gaps = wanted.map((score, at) => Math.abs(score - scores[at]));
  return {
    'Largest gap in P': Math.max(...gaps).toExponential(1),
    'Mean gap': (gaps.reduce((a, b) => a + b) / gaps.length).toExponential(1),
  };
}
