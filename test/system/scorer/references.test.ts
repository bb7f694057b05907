import { readFileSync } from 'node:fs';
import { describe, expect, onTestFinished, test } from 'vitest';
import { unwatchedJob } from '../../../extension/domain/job';
import type { Batch, Precision } from '../../../extension/protocol/scorer-child';
import { openModel, type Model } from '../../../extension/scorer/model';
import { LocalScorer } from '../../../extension/scorer/local-scorer';
import expected from '../../fixtures/checkpoints/expected-scores.json';
import { batches, drawImages, families, writeFamily } from '../../fixtures/checkpoints/families';
import { writeRandomCheckpoint } from '../../fixtures/checkpoints/random-checkpoint';
import { dataPath, noData } from '../../support/data';
import { parseJsonLines, tempFolder } from '../../support/temp';

const drawings = await drawImages();
const drawn = batches.map(({ images, rollouts }) => ({ rollouts, images: images.map((at) => drawings[at]) }));

async function scoresOf(model: Model, device: 'cpu' | 'gpu', precision: Precision, work: Batch[]) {
  const scorer = await LocalScorer.start(model, { device, precision }, unwatchedJob);
  onTestFinished(() => scorer.close());
  expect(scorer.device.provider === 'cpu').toBe(device === 'cpu');
  const results = await Promise.all(work.map((batch) => scorer.score(batch)));
  return results.flatMap(({ outcomes }) =>
    outcomes.map((outcome) => outcome.scores ?? expect.fail(outcome.error)),
  );
}

/** Relative where scores are small, as they are against a whole vocabulary. */
function largestGap(actual: number[][], wanted: number[][]) {
  expect(actual.map(({ length }) => length)).toEqual(wanted.map(({ length }) => length));
  const scale = Math.min(1, 2 * Math.max(...wanted.flat()));
  return Math.max(...actual.flat().map((score, at) => Math.abs(score - wanted.flat()[at]))) / scale;
}

async function gapOfFamily(name: string, device: 'cpu' | 'gpu', precision: Precision, work = drawn) {
  const family = families.find((family) => family.name === name)!;
  const { protocol, requested } = family;
  const { folder, base } = writeFamily(tempFolder(), family);
  const model = await openModel(folder, name, requested ? protocol : undefined, unwatchedJob, base);
  expect(model.protocol.name).toBe(protocol);
  const scores = await scoresOf(model, device, precision, work);
  return largestGap(scores, (expected[name as keyof typeof expected] as number[][]).slice(0, scores.length));
}

async function gapOfBis(device: 'cpu' | 'gpu', rowStride = 1) {
  const taken = (_, row: number) => row % rowStride === 0;
  const read = (...parts: string[]) => readFileSync(dataPath(...parts));
  const work = parseJsonLines(read('visualprocessbench/scoring.jsonl').toString()).map((row) => ({
    images: row.image.map((path: string) => read('visualprocessbench', path)),
    rollouts: [{ question: row.question, steps: row.response.steps }],
  }));
  const predictions: { prm_scores: number[][] }[] = JSON.parse(
    read('expected/scoring-predictions.json').toString(),
  );
  const model = await openModel(dataPath('tiny-bis-checkpoint'), 'tiny', undefined, unwatchedJob);
  return largestGap(
    await scoresOf(model, device, 'fp32', work.filter(taken)),
    predictions.filter(taken).map((row) => row.prm_scores[0]),
  );
}

describe('on the CPU, from image files to scores', () => {
  test.skipIf(noData)("a BIS checkpoint matches its authors' evaluator", async () => {
    expect(await gapOfBis('cpu')).toBeLessThan(1e-5);
  });

  test.each(families)('$name matches transformers under $protocol', async ({ name }) => {
    expect(await gapOfFamily(name, 'cpu', 'fp32')).toBeLessThan(5e-5);
  });

  test.each(['fp16', 'int8'] as const)('%s changes the scores, but little', async (precision) => {
    const gap = await gapOfFamily('VisualPRM-on-llama', 'cpu', precision);
    expect(gap).toBeGreaterThan(1e-6);
    expect(gap).toBeLessThan(0.02);
  });

  test("integer products stay close, and a rollout's score does not depend on what is scored beside it", async () => {
    const decoder = { width: 128, layers: 2, heads: 4, keyHeads: 2, mlp: 256 };
    const folder = writeRandomCheckpoint(tempFolder(), { family: 'chat', decoder });
    const model = await openModel(folder, 'model', undefined, unwatchedJob);
    const [exact, together] = [
      await scoresOf(model, 'cpu', 'fp32', drawn),
      await scoresOf(model, 'cpu', 'int8', drawn),
    ];
    expect(largestGap(together, exact)).toBeGreaterThan(1e-5);
    expect(largestGap(together, exact)).toBeLessThan(0.02);
    const alone = await scoresOf(model, 'cpu', 'int8', drawn.slice(-1));
    expect(largestGap(alone, together.slice(-1))).toBeLessThan(largestGap(together, exact) / 2);
  });
});

describe.skipIf(!process.env.VK_ICD_FILENAMES)('on WebGPU', { timeout: 420_000 }, () => {
  test.skipIf(noData)("a BIS checkpoint matches its authors' evaluator", async () => {
    // A software driver takes over a minute for all 15 rows.
    expect(await gapOfBis('gpu', process.env.PRM_LENS_ALL_ROWS ? 1 : 3)).toBeLessThan(1e-4);
  });

  const towersAndHeads = [
    'Qwen-VL-PRM-lora',
    'SmolVLM',
    'Qwen3',
    'Qwen3-VL',
    'InternVL3.5',
    'token-classifier-lora',
  ];
  test.each(process.env.PRM_LENS_ALL_ROWS ? families.map(({ name }) => name) : towersAndHeads)(
    '%s matches transformers',
    async (name) => {
      const work = process.env.PRM_LENS_ALL_ROWS ? drawn : drawn.slice(0, 1);
      expect(await gapOfFamily(name, 'gpu', 'fp32', work)).toBeLessThan(1e-4);
    },
  );

  test("fp16 survives an outlier in Qwen2.5-VL's last tower block", async () => {
    expect(await gapOfFamily('Qwen-VL-PRM-with-outlier', 'gpu', 'fp16', drawn.slice(0, 1))).toBeLessThan(
      0.02,
    );
  });

  test("a prompt too long for the software driver's tensors gets an error, and no wrong score", async () => {
    const folder = writeRandomCheckpoint(tempFolder(), families[0].blueprint);
    const model = await openModel(folder, 'model', undefined, unwatchedJob);
    const scorer = await LocalScorer.start(model, { device: 'webgpu', precision: 'fp32' }, unwatchedJob);
    onTestFinished(() => scorer.close());
    const rollouts = ['7'.repeat(7600), 'Fine.'].map((step) => ({ question: 'Which?', steps: [step] }));
    expect((await scorer.score({ images: [], rollouts })).outcomes).toEqual([
      { error: expect.stringContaining('this GPU takes 134') },
      { scores: [expect.any(Number)] },
    ]);
  });

  test.each(['fp16', 'int8'] as const)('%s stays close', async (precision) => {
    expect(await gapOfFamily('bis-on-qwen2', 'gpu', precision, drawn.slice(0, 1))).toBeLessThan(0.02);
  });
});
