import { expect, test } from 'vitest';
import { agrees } from '../../../extension/scorer/child/provider-check';
import { decoderTrial, integerTrial, towerTrial } from '../../../extension/scorer/child/provider-trials';
import type { GraphOptions } from '../../../extension/scorer/graphs/graph';

const fused: GraphOptions = { compute: 'float32', quantised: false, fusedAttention: 'standard' };

test("fused attention, which CUDA's decoder uses, equals plain attention", async () => {
  expect(await agrees(decoderTrial(), 'cpu', fused)).toBe(true);
  expect(await agrees(decoderTrial(), 'cpu', { ...fused, compute: 'float16' })).toBe(true);
  for (const fusedAttention of ['standard', 'microsoft'] as const)
    expect(await agrees(towerTrial(), 'cpu', { ...fused, fusedAttention })).toBe(true);
});

test('the check fails a device that lets rollouts see each other', async () => {
  const { build, feeds } = decoderTrial();
  const faulty = (options: GraphOptions) => {
    const graph = build(options);
    const choice = graph.parts.nodes.find(({ op }) => op === 'Where')!;
    if (options.fusedAttention) choice.inputs[1] = choice.inputs[2];
    return graph;
  };
  expect(await agrees({ build: faulty, feeds }, 'cpu', fused)).toBe(false);
});

test('unsigned integer products, which CPUs without VNNI get, do not overflow', async () => {
  const options: GraphOptions = { compute: 'float32', quantised: true, integerProducts: 'uint8' };
  expect(await agrees(integerTrial(), 'cpu', options)).toBe(true);
});
