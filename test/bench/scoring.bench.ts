// Scores the same rollouts with PRM Lens and with a PyTorch loop, on the same device and at the same precision.
// Options: --shape internvl-1b,qwen-vl-3b,internvl-8b,text-0.5b  --device cpu|gpu|cuda|webgpu
//          --precision fp32|fp16|int8  --questions N  --rollouts 4,1  --image 448x448  --cuda DIR
// $PYTHON names a Python with torch and transformers.
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import PQueue from 'p-queue';
import { unwatchedJob } from '../../extension/domain/job';
import { seededRandom } from '../../extension/domain/random';
import type { Precision } from '../../extension/protocol/scorer-child';
import { openModel } from '../../extension/scorer/model';
import { describeDevice, Scorer, type ScorerOptions } from '../../extension/scorer/scorer';
import { drawBars } from '../fixtures/checkpoints/drawings';
import {
  commonWords,
  writeRandomCheckpoint,
  type Blueprint,
} from '../fixtures/checkpoints/random-checkpoint';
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

/** 1, 3, 7 and 5 of InternVL's tiles. */
const imageSizes = [
  [448, 448],
  [800, 400],
  [850, 600],
  [700, 680],
];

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
const warmUp = onCpu ? 1 : 16;
const scratch = scratchFolder();
process.env.PRM_LENS_CACHE = join(scratch, 'cache');

/** As in VisualPRM400K: about 5.6 steps of 28 words. No two questions share an image, and no two rollouts a step. */
async function inventQuestions(rolloutsEach: number) {
  const random = seededRandom(rolloutsEach);
  const between = (low: number, high: number) => low + Math.floor(random() * (high - low + 1));
  const sentence = (words: number) =>
    `${Array.from({ length: words }, (_, at) => (at % 9 === 8 ? between(1, 99) : commonWords[between(0, commonWords.length - 1)])).join(' ')}.`;
  const questions = [];
  for (let index = 0; index < warmUp + questionCount; index++) {
    const [width, height] = options.image?.split('x').map(Number) ?? imageSizes[index % imageSizes.length];
    const image = join(scratch, `${rolloutsEach}-${index}.png`);
    await writeFile(image, await drawBars(width, height, between(0, 1e9)));
    const question = sentence(between(20, 50));
    const solve = () => Array.from({ length: between(3, 8) }, () => sentence(between(14, 42)));
    questions.push(
      Array.from({ length: index < warmUp ? 1 : rolloutsEach }, () => ({
        question,
        steps: solve(),
        images: [image],
      })),
    );
  }
  return questions;
}

type Questions = Awaited<ReturnType<typeof inventQuestions>>;

async function timeScorer(scorer: Scorer, questions: Questions) {
  const queue = new PQueue({ concurrency: scorer.lookahead });
  const scoreAll = (some: Questions) =>
    queue.addAll(
      some.map(
        (rollouts) => async () => scorer.score({ rollouts, images: [await readFile(rollouts[0].images[0])] }),
      ),
    );
  const first = await scoreAll(questions.slice(0, warmUp));
  const start = performance.now();
  const rest = await scoreAll(questions.slice(warmUp));
  const seconds = (performance.now() - start) / 1000;
  const scores = [...first, ...rest].flatMap(({ outcomes }) =>
    outcomes.flatMap((outcome) => {
      if ('error' in outcome) throw new Error(outcome.error);
      return outcome.scores;
    }),
  );
  return { seconds, scores };
}

const workloads = await Promise.all((options.rollouts ?? '4,1').split(',').map(Number).map(inventQuestions));
for (const shape of (options.shape ?? 'internvl-1b').split(',')) {
  const [protocol, blueprint] = shapes[shape];
  const folder = writeRandomCheckpoint(join(scratch, shape), blueprint);
  const start = performance.now();
  const model = await openModel(folder, shape, protocol, unwatchedJob);
  const scorer = await Scorer.start(model, { device, precision, cudaFolder: options.cuda }, unwatchedJob);
  const firstStart = (performance.now() - start) / 1000;
  const ours: Awaited<ReturnType<typeof timeScorer>>[] = [];
  for (const questions of workloads) ours.push(await timeScorer(scorer, questions));
  scorer.close();

  let baseline = '';
  const rows = workloads.map((questions, at) => {
    const each = questions[warmUp].length;
    const theirs = scoreWithTransformers({
      folder,
      protocol,
      rollouts: questions.flat(),
      device: onCpu ? 'cpu' : 'cuda',
      dtype: precision === 'fp32' || (onCpu && precision === 'int8') ? 'float32' : 'float16',
      // Enough that the loop never waits for an image.
      workers: onCpu ? 1 : 6,
      warmUp,
    });
    baseline = `${theirs.versions} on ${theirs.device}`;
    const gaps = theirs.scores.flat().map((score, step) => Math.abs(score - ours[at].scores[step]));
    return {
      'Rollouts a question': String(each),
      'Tokens a rollout': String(
        Math.round(theirs.tokens.slice(warmUp).reduce((a, b) => a + b) / (questionCount * each)),
      ),
      'PRM Lens (rollouts/s)': (questionCount * each) / ours[at].seconds,
      'PyTorch (rollouts/s)': (questionCount * each) / theirs.seconds,
      Ratio: theirs.seconds / ours[at].seconds,
      'Largest gap in P': Math.max(...gaps).toExponential(1),
    };
  });
  const ready = `read, converted and loaded in ${firstStart.toFixed(0)} s`;
  printTable(`${shape}, ${describeDevice(scorer.device)} (${ready}), against ${baseline}`, rows);
}
