// Writes media/sample and media/sample-scores.json. The same seed always gives the same rollouts.
import { mkdir, rm, writeFile } from 'node:fs/promises';
import sharp from 'sharp';
import { seededRandom, shuffle } from '../extension/domain/random';
import { chartProblems } from './sample/charts';
import { countingProblems } from './sample/counting';
import { geometryProblems } from './sample/geometry';
import { step, type Flaw, type Problem } from './sample/problem';
import { continuations, simulateCounts, simulateScore } from './sample/signals';

const folder = 'media/sample';
const random = seededRandom(7);
const sources = {
  charts: chartProblems(random),
  geometry: geometryProblems(random),
  shapes: countingProblems(random),
};

async function drawPictures({ name, pictures }: Problem): Promise<string[]> {
  const paths = pictures.map((_, at) => `images/${name}${pictures.length > 1 ? `-${at + 1}` : ''}.png`);
  for (const [at, svg] of pictures.entries()) {
    await sharp(Buffer.from(svg), { density: 108 }).png({ palette: true }).toFile(`${folder}/${paths[at]}`);
  }
  return paths;
}

function rollout(
  problem: Problem,
  images: string[],
  flaw: Flaw,
  lucky: boolean,
  earlyStop: boolean,
): { row: object; scores: number[] } {
  const solution = problem.solve(flaw);
  const steps = [...solution.steps, step(`Final answer: ${solution.answer}`, flaw === 'none')];
  const counts = simulateCounts(
    steps,
    { lucky, hard: problem.name.startsWith('right-triangle'), earlyStop },
    random,
  );
  const row = {
    image: images.length > 1 ? images : images[0],
    question: `${'<image>\n'.repeat(images.length)}${problem.question}\nReason step by step, and end with "Final answer: ...".`,
    question_orig: problem.question,
    answer: problem.solve('none').answer,
    response: steps.map(({ text }) => text).join('\n\n'),
    steps_with_score: steps.map(({ text }, at) => ({
      step: text,
      score: (counts[at] ?? 0) / continuations,
      num_mc_correct: counts[at] ?? 0,
      num_mc_total: counts[at] === undefined ? 0 : continuations,
    })),
    num_mc_sequences: continuations,
    synthetic: true,
  };
  return { row, scores: steps.map((one) => simulateScore(one, random)) };
}

await rm(folder, { recursive: true, force: true });
await mkdir(`${folder}/images`, { recursive: true });
const scores: Record<string, number[][]> = {};
for (const [source, problems] of Object.entries(sources)) {
  const rollouts = [];
  for (const problem of problems) {
    const images = await drawPictures(problem);
    for (const flaw of shuffle<Flaw[]>(['none', 'perception', 'calculation', 'logic'], random)) {
      const lucky = flaw === 'perception' ? random() < 0.7 : random() < 0.2;
      rollouts.push(rollout(problem, images, flaw, lucky, source === 'shapes'));
    }
  }
  const file = `synthetic-${source}.jsonl`;
  await writeFile(
    `${folder}/${file}`,
    rollouts.map(({ row }) => `${JSON.stringify(row)}\n`),
  );
  scores[file] = rollouts.map((one) => one.scores);
}
await writeFile(
  'media/sample-scores.json',
  `${JSON.stringify({ name: 'Synthetic scores (no model)', scores })}\n`,
);
await writeFile(
  `${folder}/README.md`,
  `# A synthetic sample

A script drew these pictures, wrote these solutions and made up their MC counts. No model took part.
Each question has one right solution, and three that err in perception, calculation or logic. Some wrong steps
have one or two lucky successes in 16, so their MC label is positive: those are the ones to find.
`,
);
