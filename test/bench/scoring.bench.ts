// Scores the same rollouts with PRM Lens and with a PyTorch loop, on the same device and at the same precision.
// Options: --shape internvl-1b,qwen-vl-3b,internvl-8b,text-0.5b  --device cpu|gpu|cuda|webgpu
//          --precision fp32|fp16|int8  --questions N  --rollouts 4,1  --image 448x448,800x400  --cuda DIR
// $PYTHON names a Python with torch and transformers.
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import PQueue from 'p-queue';
import { unwatchedJob } from '../../extension/domain/job';
import { seededRandom } from '../../extension/domain/random';
import type { Precision } from '../../extension/protocol/scorer-child';
import { openModel } from '../../extension/scorer/model';
import { LocalScorer, type ScorerOptions } from '../../extension/scorer/local-scorer';
import { drawBars } from '../fixtures/checkpoints/drawings';
import type { Blueprint } from '../fixtures/checkpoints/blueprint';
import { commonWords, writeRandomCheckpoint } from '../fixtures/checkpoints/random-checkpoint';
import { scoreWithTransformers, torchDevice } from '../fixtures/checkpoints/reference';
import { printTable, scratchFolder } from './support/measure';

const internVit = { width: 1024, layers: 24, heads: 16, mlp: 4096 };
const qwen05b = { width: 896, layers: 24, heads: 14, keyHeads: 2, mlp: 4864, vocabulary: 151_674 };

/** The sizes of InternVL2.5-1B, Qwen2.5-VL-3B, InternVL3-8B and Qwen2.5-0.5B. */
const shapes: Record<string, [protocol: string, Blueprint]> = {
  'internvl-1b': ['bis', { family: 'internvl', prm: true, tower: internVit, decoder: qwen05b }],
  'qwen-vl-3b': [
    'qwen-vl-prm',
    {
      family: 'qwen-vl',
      tied: true,
      tower: { width: 1280, layers: 32, heads: 16, mlp: 3420 },
      decoder: { width: 2048, layers: 36, heads: 16, keyHeads: 2, mlp: 11_008, vocabulary: 151_936 },
    },
  ],
  'internvl-8b': [
    'bis',
    {
      family: 'internvl',
      prm: true,
      tower: internVit,
      decoder: { width: 3584, layers: 28, heads: 28, keyHeads: 4, mlp: 18_944, vocabulary: 151_674 },
    },
  ],
  'text-0.5b': ['judge', { family: 'chat', tied: true, decoder: qwen05b }],
};

const { values: options } = parseArgs({
  options: Object.fromEntries(
    ['shape', 'device', 'precision', 'questions', 'rollouts', 'image', 'cuda'].map((name) => [
      name,
      { type: 'string' as const },
    ]),
  ),
  strict: false,
}) as { values: Partial<Record<string, string>> };
const available = torchDevice();
if (!available) {
  console.log(
    'Skipped: scoring is compared with PyTorch. Set PYTHON to a Python with torch, transformers and pillow.',
  );
  process.exit(0);
}
const device = (options.device ?? (available === 'cuda' ? 'gpu' : 'cpu')) as ScorerOptions['device'];
const onCpu = device === 'cpu';
const precision = (options.precision ?? (onCpu ? 'fp32' : 'fp16')) as Precision;
const questionCount = Number(options.questions ?? (onCpu ? 4 : 96));
const rolloutCounts = (options.rollouts ?? '4,1').split(',').map(Number);
/** 1, 3, 7 and 5 of InternVL's tiles. Each tile takes a CPU many seconds, so it gets fewer. */
const defaultSizes = onCpu ? '448x448,448x448,800x400,448x448' : '448x448,800x400,850x600,700x680';
const imageSizes = (options.image ?? defaultSizes).split(',');
const warmUp = onCpu ? 1 : 16;
const scratch = scratchFolder();
process.env.PRM_LENS_CACHE = join(scratch, 'cache');

/**
 * As in VisualPRM400K: about 5.6 steps of 28 words. No two questions share an image, and no two rollouts a step. A
 * question's rollouts have as many words each, so PyTorch, which shares nothing, need only be timed on the first.
 */
async function inventQuestions() {
  const random = seededRandom(1);
  const between = (low: number, high: number) => low + Math.floor(random() * (high - low + 1));
  const sentence = (words: number) =>
    `${Array.from({ length: words }, (_, at) => (at % 9 === 8 ? between(1, 99) : commonWords[between(0, commonWords.length - 1)])).join(' ')}.`;
  const questions = [];
  for (let index = -warmUp; index < questionCount; index++) {
    const [width, height] = imageSizes[(index + warmUp) % imageSizes.length].split('x').map(Number);
    const image = join(scratch, `${index}.png`);
    await writeFile(image, await drawBars(width, height, between(0, 1e9)));
    const question = sentence(between(20, 50));
    const lengths = Array.from({ length: between(3, 8) }, () => between(14, 42));
    questions.push(
      Array.from({ length: Math.max(...rolloutCounts) }, () => ({
        question,
        steps: lengths.map(sentence),
        images: [image],
      })),
    );
  }
  return questions;
}

const questions = await inventQuestions();

/** Gives the seconds, and the scores of each question's first rollout. */
async function timeScorer(scorer: LocalScorer, some: typeof questions, rolloutsEach: number) {
  const start = performance.now();
  const results = await new PQueue({ concurrency: scorer.lookahead }).addAll(
    some.map((rollouts) => async () => {
      // Bytes after the image's end keep one row of the table from using what another has cached.
      const image = Buffer.concat([await readFile(rollouts[0].images[0]), Buffer.alloc(rolloutsEach)]);
      return scorer.score({ rollouts: rollouts.slice(0, rolloutsEach), images: [image] });
    }),
  );
  const failure = results.flatMap(({ outcomes }) => outcomes).find(({ error }) => error);
  if (failure) throw new Error(failure.error);
  return {
    seconds: (performance.now() - start) / 1000,
    scores: results.flatMap(({ outcomes }) => outcomes[0].scores!),
  };
}

for (const shape of (options.shape ?? 'internvl-1b').split(',')) {
  const [protocol, blueprint] = shapes[shape];
  const folder = writeRandomCheckpoint(join(scratch, shape), blueprint);
  const start = performance.now();
  const model = await openModel(folder, shape, protocol, unwatchedJob);
  const scorer = await LocalScorer.start(
    model,
    { device, precision, cudaFolder: options.cuda },
    unwatchedJob,
  );
  const ready = `read, converted and loaded in ${((performance.now() - start) / 1000).toFixed(0)} s`;
  await timeScorer(scorer, questions.slice(0, warmUp), 1);
  const ours = [];
  for (const each of rolloutCounts)
    ours.push({ each, ...(await timeScorer(scorer, questions.slice(warmUp), each)) });
  scorer.close();

  const [theirs] = scoreWithTransformers([
    {
      folder,
      protocol,
      rollouts: questions.map(([first]) => first),
      device: onCpu ? 'cpu' : 'cuda',
      dtype: precision === 'fp32' || (onCpu && precision === 'int8') ? 'float32' : 'float16',
      // Enough that the loop never waits for an image.
      workers: onCpu ? 1 : 6,
      warmUp,
    },
  ]);
  const expected = theirs.scores.slice(warmUp).flat();
  printTable(
    `${shape}, ${scorer.device.name} (${ready}), against ${theirs.versions} on ${theirs.device}`,
    ours.map(({ each, seconds, scores }) => ({
      Questions: String(questionCount),
      'Rollouts a question': String(each),
      'Tokens a rollout': String(
        Math.round(theirs.tokens.slice(warmUp).reduce((a, b) => a + b) / questionCount),
      ),
      'PRM Lens (rollouts/s)': (questionCount * each) / seconds,
      'PyTorch (rollouts/s)': questionCount / theirs.seconds,
      Ratio: (each * theirs.seconds) / seconds,
      'Largest gap in P': Math.max(
        ...expected.map((score, step) => Math.abs(score - scores[step])),
      ).toExponential(1),
    })),
  );
}
