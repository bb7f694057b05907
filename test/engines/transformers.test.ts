import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { unwatchedJob } from '../../extension/domain/job';
import { locateModel, obtainModel } from '../../extension/scorer/hub/model-source';
import { LocalScorer } from '../../extension/scorer/local-scorer';
import type { Model } from '../../extension/scorer/model';
import { drawBars } from '../fixtures/checkpoints/drawings';
import { batches, drawImages, families, writeFamily } from '../fixtures/checkpoints/families';
import { scoreWithTransformers, type ReferenceJob } from '../fixtures/checkpoints/reference';

const python = process.env.PYTHON!;
const scratch = mkdtempSync(join(tmpdir(), 'prm-lens-'));
afterAll(() => rmSync(scratch, { recursive: true }));

const imagePath = (index: number) => join(scratch, `${index}.png`);
(await drawImages()).forEach((bytes, index) => writeFileSync(imagePath(index), bytes));
const rollouts = batches.flatMap((batch) =>
  batch.rollouts.map((rollout) => ({ ...rollout, images: batch.images.map(imagePath) })),
);

const devices = process.env.VK_ICD_FILENAMES ? (['cpu', 'webgpu'] as const) : (['cpu'] as const);

async function open(reference: string, protocol?: string) {
  return obtainModel(await locateModel(reference, scratch, unwatchedJob.signal), protocol, unwatchedJob);
}

function jobOf({ folder, base, protocol }: Model, work = rollouts): ReferenceJob {
  return { folder, base, protocol: protocol.name, rollouts: work };
}

async function largestGap(model: Model, device: 'cpu' | 'webgpu', work: typeof rollouts, wanted: number[][]) {
  const scorer = await LocalScorer.start(model, { device, precision: 'fp32' }, unwatchedJob);
  onTestFinished(() => scorer.close());
  const results = await Promise.all(
    work.map(({ images, ...rollout }) =>
      scorer.score({ rollouts: [rollout], images: images.map((path) => readFileSync(path)) }),
    ),
  );
  const scores = results.map(({ outcomes: [outcome] }) => outcome.scores ?? expect.fail(outcome.error));
  expect(scores.map(({ length }) => length)).toEqual(wanted.map(({ length }) => length));
  const gap = Math.max(...scores.flat().map((score, at) => Math.abs(score - wanted.flat()[at])));
  console.log(`${model.name} under ${model.protocol.name} on ${device}: ${gap.toExponential(1)}`);
  return gap;
}

const linear = { r: 4, lora_alpha: 8, target_modules: 'all-linear' };
const attention = { r: 5, lora_alpha: 10, target_modules: ['q_proj', 'v_proj'] };
const withPrm = { addedTokens: ['<prm>'], protocol: 'bis-qwen' };

/** The bases Qwen3, Qwen3-VL, Qwen-VL-PRM and InternVL3.5-HF have tied heads; chat and SmolVLM do not. */
const saved: Record<
  string,
  { from: string; protocol?: string; classifier?: boolean; addedTokens?: string[]; lora?: object }
> = {
  'SmolVLM saved again': { from: 'SmolVLM' },
  'Qwen3-VL saved again': { from: 'Qwen3-VL' },
  'InternVL3.5 saved again': { from: 'InternVL3.5-HF' },
  'Qwen2.5-VL saved again': { from: 'Qwen-VL-PRM', protocol: 'qwen-vl-prm' },
  'a token classifier on Llama': { from: 'chat', classifier: true },
  'LoRA on all of SmolVLM': { from: 'SmolVLM', lora: { ...linear, bias: 'all' } },
  'LoRA on all of Qwen3-VL': { from: 'Qwen3-VL', lora: { ...linear, modules_to_save: ['merger'] } },
  'LoRA on all of InternVL3.5': { from: 'InternVL3.5-HF', lora: linear },
  'LoRA on a convolution': { from: 'SmolVLM', lora: { ...linear, target_modules: ['patch_embedding'] } },
  'rsLoRA with patterns': {
    from: 'Qwen3',
    lora: {
      ...linear,
      use_rslora: true,
      rank_pattern: { v_proj: 7 },
      alpha_pattern: { '^model.layers.0.mlp.up_proj': 1, o_proj: 20 },
    },
  },
  'LoRA on tied embeddings': { from: 'Qwen3', lora: { ...linear, target_modules: ['embed_tokens'] } },
  'LoRA on a tied head': { from: 'Qwen3', lora: { ...linear, target_modules: ['lm_head'] } },
  'LoRA on embeddings that stay tied': {
    from: 'Qwen3',
    lora: { ...linear, target_modules: ['embed_tokens'], ensure_weight_tying: true },
  },
  'tied embeddings trained whole': {
    from: 'Qwen3',
    lora: { ...attention, modules_to_save: ['embed_tokens'] },
  },
  'embeddings trained whole that stay tied': {
    from: 'Qwen3',
    lora: { ...attention, modules_to_save: ['embed_tokens'], ensure_weight_tying: true },
  },
  'an added token': { from: 'Qwen3', ...withPrm, lora: attention },
  'an added token, with embeddings and head trained whole': {
    from: 'Qwen-VL-PRM',
    ...withPrm,
    lora: { ...attention, modules_to_save: ['embed_tokens', 'lm_head'] },
  },
  'an added token, with embeddings trained whole': {
    from: 'Qwen-VL-PRM',
    ...withPrm,
    lora: { ...attention, modules_to_save: ['embed_tokens'] },
  },
  'trainable tokens, tied': {
    from: 'Qwen3',
    ...withPrm,
    lora: { ...attention, trainable_token_indices: 'added' },
  },
  'trainable tokens, untied': {
    from: 'chat',
    ...withPrm,
    lora: { ...attention, trainable_token_indices: 'added' },
  },
  'LoRA with a token classifier': {
    from: 'Qwen3',
    classifier: true,
    lora: { ...attention, task_type: 'TOKEN_CLS' },
  },
};

describe('what transformers and PEFT save', () => {
  const names = Object.keys(saved);
  const expected = new Map<string, number[][]>();

  beforeAll(() => {
    const jobs = Object.entries(saved).map(([name, job]) => ({
      ...job,
      base: writeFamily(
        scratch,
        families.find((family) => family.name === job.from)!,
      ).folder,
      folder: join(scratch, name),
    }));
    execFileSync(python, [join(import.meta.dirname, 'save-models.py')], {
      input: JSON.stringify(jobs),
      stdio: 'pipe',
    });
    const references = jobs.map(({ folder, base, lora, classifier, protocol }) => ({
      folder,
      base: lora && base,
      protocol: protocol ?? (classifier ? 'token-classifier' : 'judge'),
      rollouts,
    }));
    scoreWithTransformers(references, python).forEach(({ scores }, at) => expected.set(names[at], scores));
  });

  test.each(names.flatMap((name) => devices.map((device) => [name, device] as const)))(
    '%s, on %s',
    async (name, device) => {
      const model = await open(name, saved[name].protocol);
      expect(await largestGap(model, device, rollouts, expected.get(name)!)).toBeLessThan(1e-4);
    },
  );
});

describe('SmolVLM-256M on its real weights', () => {
  const id = 'HuggingFaceTB/SmolVLM-256M-Instruct';

  test('matches transformers at its own number of tiles', async () => {
    const model = await open(id);
    const work = [rollouts[2], { ...rollouts[5], steps: ['Add the bars.'] }, rollouts[6]];
    const [{ scores }] = scoreWithTransformers([jobOf(model, work)], python);
    expect(await largestGap(model, 'cpu', work, scores)).toBeLessThan(1e-4);
  });

  test.each(devices)('and at one tile, on %s', async (device) => {
    const model = await open(id, 'judge-quick');
    // Pillow shrinks a tall image's height first, and transformers has its own way with this tokenizer's digits.
    writeFileSync(imagePath(9), await drawBars(600, 1400, 9));
    const awkward = { question: 'How many?', steps: ['Steps:\n\n1. Area = ½ ×  6'], images: [imagePath(9)] };
    const work = device === 'cpu' ? [awkward, ...rollouts] : rollouts.slice(0, 1);
    const [{ scores }] = scoreWithTransformers([jobOf(model, work)], python);
    expect(await largestGap(model, device, work, scores)).toBeLessThan(1e-4);
  });
});
