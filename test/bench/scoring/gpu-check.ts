// The program inside the archive that gpu-archive.ts writes. Options: --shape NAME,…  --questions N
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { messageOf } from '../../../extension/domain/errors';
import { unwatchedJob } from '../../../extension/domain/job';
import type { Precision } from '../../../extension/protocol/scorer-child';
import { LocalScorer } from '../../../extension/scorer/local-scorer';
import { openModel, type Model } from '../../../extension/scorer/model';
import type { Blueprint } from '../../fixtures/checkpoints/blueprint';
import expected from '../../fixtures/checkpoints/expected-scores.json';
import { batches, drawImages, families, writeFamily } from '../../fixtures/checkpoints/families';
import { writeRandomCheckpoint } from '../../fixtures/checkpoints/random-checkpoint';
import { scoreWithTransformers, torchDevice } from '../../fixtures/checkpoints/reference';
import { printTable, scratchFolder } from '../support/measure';
import { shapes } from './shapes';
import { gapsBetween, imageSizes, questionInventor, timeScorer } from './workload';

const { values: options } = parseArgs({
  options: {
    shape: { type: 'string', default: 'qwen3-0.6b,smolvlm-500m,internvl-1b,qwen3-vl-2b,qwen-vl-3b' },
    questions: { type: 'string', default: '8' },
  },
});
const scratch = scratchFolder();
const tolerances = { fp32: 1e-4, fp16: 0.02 };

async function onWebGpu<Result>(
  model: Model,
  precision: Precision,
  use: (scorer: LocalScorer) => Promise<Result>,
) {
  const scorer = await LocalScorer.start(model, { device: 'webgpu', precision }, unwatchedJob);
  return use(scorer).finally(() => scorer.close());
}

/** Small random checkpoints of every family, against the scores that transformers gave them. */
async function checkAccuracy() {
  const drawings = await drawImages();
  const rows = [];
  for (const family of families) {
    const { folder, base } = writeFamily(scratch, family);
    const model = await openModel(folder, family.name, family.protocol, unwatchedJob, base);
    const wanted = (expected[family.name as keyof typeof expected] as number[][]).flat();
    const cells = (['fp32', 'fp16'] as const).map(async (precision) => {
      const gap = await onWebGpu(model, precision, async (scorer) => {
        const results = await Promise.all(
          batches.map(({ images, rollouts }) =>
            scorer.score({ rollouts, images: images.map((at) => drawings[at]) }),
          ),
        );
        const scores = results.flatMap(({ outcomes }) =>
          outcomes.flatMap(({ scores, error }) => {
            if (!scores) throw new Error(error);
            return scores;
          }),
        );
        return gapsBetween(scores, wanted)['Largest gap in P'];
      }).catch(messageOf);
      const passes = Number(gap) < tolerances[precision];
      if (!passes) process.exitCode = 1;
      return `${gap}${passes ? '' : ' FAILED'}`;
    });
    const [fp32, fp16] = await Promise.all(cells);
    rows.push({ Checkpoint: family.name, Protocol: family.protocol, fp32, fp16 });
  }
  printTable(`Largest gap in P on WebGPU, against ${expected.madeWith}`, rows);
}

async function checkSpeed(shape: string, torch: 'cpu' | 'cuda' | undefined) {
  const [protocol, blueprint] = shapes[shape];
  const folder = writeRandomCheckpoint(join(scratch, shape, 'model'), blueprint as Blueprint);
  process.env.PRM_LENS_CACHE = join(scratch, shape, 'cache');
  const invent = questionInventor(join(scratch, shape), imageSizes.gpu);
  const [warmUp, questions] = [await invent(1, 1), await invent(Number(options.questions), 4)];
  const ours = await onWebGpu(
    await openModel(folder, shape, protocol, unwatchedJob),
    'fp16',
    async (scorer) => {
      await timeScorer(scorer, warmUp);
      return timeScorer(scorer, questions);
    },
  );
  console.log(`\n${shape}: ${ours.rate.toFixed(2)} rollouts/s on WebGPU in fp16, at 4 rollouts a question.`);
  if (!torch) return;
  const rollouts = [...warmUp, ...questions].map(([first]) => first);
  const [theirs] = scoreWithTransformers([
    {
      folder,
      protocol,
      rollouts,
      device: torch,
      dtype: torch === 'cuda' ? 'float16' : 'float32',
      warmUp: 1,
      onePass: true,
    },
  ]);
  const rate = questions.length / theirs.seconds;
  printTable(`Against ${theirs.versions} on ${theirs.device}`, [
    {
      'PyTorch (rollouts/s)': rate,
      Ratio: ours.rate / rate,
      ...gapsBetween(ours.scores, theirs.scores.slice(1).flat()),
    },
  ]);
}

process.env.PRM_LENS_CACHE = join(scratch, 'cache');
await checkAccuracy();
const torch = torchDevice();
if (!torch) console.log('\nThis Python lacks PyTorch or transformers, so speed is not compared.');
for (const shape of options.shape.split(',').filter(Boolean)) {
  await checkSpeed(shape, torch).catch((error: unknown) => {
    console.log(`\n${shape} FAILED: ${messageOf(error).slice(-600)}`);
    process.exitCode = 1;
  });
  rmSync(join(scratch, shape), { recursive: true, force: true });
}
