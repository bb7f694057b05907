import { cpSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { unwatchedJob } from '../../../extension/domain/job';
import { locateModel, obtainModel } from '../../../extension/scorer/hub/model-source';
import { localBackend } from '../../../extension/scorer/local-backend';
import { families, writeFamily } from '../../fixtures/checkpoints/families';
import { writeRandomAdapter, writeRandomCheckpoint } from '../../fixtures/checkpoints/random-checkpoint';
import { tempFolder } from '../../support/temp';

const { blueprint } = families.find(({ name }) => name === 'chat')!;
const module = 'model.layers.0.self_attn.q_proj';
const factors = { [`${module}.lora_A.weight`]: [4, 96], [`${module}.lora_B.weight`]: [96, 4] };

const adapter = (base: string, config: object = {}, tensors: Record<string, number[]> = factors, seed = 2) =>
  writeRandomAdapter(join(tempFolder(), 'run', 'checkpoint-9'), base, { config, tensors }, seed);
const open = async (folder: string, base?: string) =>
  obtainModel(await locateModel(folder, tempFolder(), unwatchedJob.signal, base), undefined, unwatchedJob);

function cacheSnapshots(...commits: string[]) {
  const cache = tempFolder();
  vi.stubEnv('HF_HUB_CACHE', cache).stubEnv('HF_HUB_OFFLINE', '1');
  const repository = join(cache, 'models--lab--base-1.5');
  mkdirSync(join(repository, 'refs'), { recursive: true });
  writeFileSync(join(repository, 'refs', 'main'), commits[0]);
  return commits.map((commit) => writeRandomCheckpoint(join(repository, 'snapshots', commit), blueprint));
}

afterEach(() => vi.unstubAllEnvs());

describe("an adapter's base", () => {
  test.each([
    'lab/base-1.5',
    '/home/them/.cache/huggingface/hub/models--lab--base-1.5/snapshots/ffff',
    'C:\\Users\\them\\.cache\\huggingface\\hub\\models--lab--base-1.5\\snapshots\\ffff',
    '/home/them/.cache/modelscope/hub/models/lab/base-1___5',
    '/mnt/models/base-1.5/',
  ])('%s is found in the hub cache', async (written) => {
    const [current] = cacheSnapshots('aaaa');
    expect((await open(adapter(written))).base).toBe(current);
  });

  test('is the commit that was trained on, where the cache has it', async () => {
    const [, older] = cacheSnapshots('aaaa', 'bbbb');
    expect((await open(adapter('/elsewhere/models--lab--base-1.5/snapshots/bbbb'))).base).toBe(older);
  });

  test('may be relative to where the trainer ran', async () => {
    const folder = adapter('./base');
    const base = writeRandomCheckpoint(join(dirname(dirname(folder)), 'base'), blueprint);
    expect((await open(folder)).base).toBe(base);
  });

  test('is asked for where it is not found, and --base overrides', async () => {
    cacheSnapshots('aaaa');
    const base = writeRandomCheckpoint(tempFolder(), blueprint);
    await expect(open(adapter('/mnt/other'))).rejects.toThrow(/trained on \/mnt\/other.*--base/);
    await expect(open(adapter('lab/unknown'))).rejects.toThrow(
      /lab\/unknown is not in the hub's cache.*--base/,
    );
    expect((await open(adapter('lab/base-1.5'), base)).base).toBe(base);
    await expect(open(base, base)).rejects.toThrow('is no LoRA adapter');
  });
});

test('the adapter, its settings and its base all decide the fingerprint', async () => {
  const [base, other] = [1, 2].map((seed) => writeRandomCheckpoint(tempFolder(), blueprint, seed));
  const folders = [
    base,
    adapter(base),
    adapter(base, {}, factors, 3),
    adapter(base, { lora_alpha: 1 }),
    adapter(other),
  ];
  const models = await Promise.all(folders.map((folder) => open(folder)));
  expect(new Set(models.map(({ fingerprint }) => fingerprint)).size).toBe(folders.length);
});

test.each([
  [{ use_dora: true }, 'DoRA (use_dora)'],
  [{ peft_type: 'IA3' }, 'IA3'],
  [{ init_lora_weights: 'pissa_niter_4' }, 'pissa_niter_4'],
  [{ layer_replication: [[0, 2]] }, 'layer_replication'],
  [{ fan_in_fan_out: true }, 'fan_in_fan_out'],
  [{ lora_bias: true }, 'lora_bias'],
  [{ next_years_config: { on: true } }, 'next_years_config'],
  [{ task_type: 'SEQ_CLS' }, 'SEQ_CLS'],
])('%o is refused by name', async (config, name) => {
  await expect(open(adapter(writeRandomCheckpoint(tempFolder(), blueprint), config))).rejects.toThrow(name);
});

test('weights that would be left out, or do not fit, are refused', async () => {
  const base = writeRandomCheckpoint(tempFolder(), blueprint);
  const refusal = (tensors: Record<string, number[]>) => expect(open(adapter(base, {}, tensors))).rejects;
  await refusal({ ...factors, [`${module}.lora_magnitude_vector`]: [96] }).toThrow('lora_magnitude_vector');
  await refusal({ 'model.layers.7.mlp.up_proj.lora_A.weight': [4, 96] }).toThrow('another base');
  await refusal({ ...factors, [`${module}.lora_A.weight`]: [4, 64] }).toThrow('do not fit');
  await refusal({ [`${module}.lora_A.weight`]: [4, 96] }).toThrow('do not fit');

  const pickled = adapter(base);
  rmSync(join(pickled, 'adapter_model.safetensors'));
  await expect(open(pickled)).rejects.toThrow('Pickled');
  const both = adapter(base);
  cpSync(base, both, { recursive: true });
  await expect(open(both)).rejects.toThrow('both a whole model and an adapter');
});

test('the vllm line serves an adapter on its base, at its largest rank', async () => {
  cacheSnapshots('aaaa');
  const folder = adapter('lab/base-1.5', { r: 4, rank_pattern: { v_proj: 24 } });
  expect(localBackend(await open(folder), { device: 'cpu' }).serveCommand).toMatch(
    /^vllm serve lab\/base-1\.5 .*--max-lora-rank 32 --lora-modules .*checkpoint-9$/,
  );
});

test('it turns on LoRA in the tower, and is left out for an adapter that vLLM would compute in part', async () => {
  const lineOf = async (name: string) => {
    const { folder } = writeFamily(
      tempFolder(),
      families.find((family) => family.name === name)!,
    );
    return localBackend(await open(folder), { device: 'cpu' }).serveCommand;
  };
  expect(await lineOf('Qwen-VL-PRM-lora')).toContain('--enable-tower-connector-lora');
  expect(await lineOf('token-classifier-lora')).toBeUndefined();
});
