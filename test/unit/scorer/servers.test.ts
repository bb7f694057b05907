import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { knownProtocols } from '../../../extension/scorer/prompts/known-protocols';
import { checkPrompt, type RouteSetting } from '../../../extension/scorer/server/routes/route';
import { serveCommand } from '../../../extension/scorer/server/serve-command';
import { checkpointName } from '../../../extension/scorer/server/served-model';
import { stepScore } from '../../../extension/scorer/server/step-score';

const protocol = (name: string) => knownProtocols.find((known) => known.name === name)!;

test.for([
  ['judge', undefined, '--enable-scale-out'],
  ['visualprm', undefined, '--enable-scale-out'],
  ['judge', '<|vision_start|>', '--enable-scale-out'],
  [
    'qwen-vl-prm',
    '<|vision_start|>',
    `--enable-scale-out --mm-processor-kwargs '{"min_pixels":200704,"max_pixels":1003520}'`,
  ],
  ['bis', '<img>', `--enable-scale-out --mm-processor-kwargs '{"max_dynamic_patch":6,"max_patches":6}'`],
  ['token-classifier', undefined, '--runner pooling --enable-tokenizer-info-endpoint'],
] as const)('the vllm line for %s with images opened by %s', ([name, imageOpening, flags]) => {
  expect(serveCommand({ model: 'org/prm', imageOpening }, protocol(name))).toBe(
    `vllm serve org/prm ${flags}`,
  );
});

test.skipIf(process.platform === 'win32')('a shell reads any path in the vllm line as one word', () => {
  const [model, base] = ["runs/lr=1e-5/it's $HOME", 'my base; true'];
  const line = serveCommand({ model, lora: { base, rank: 17 } }, protocol('judge'));
  const words = execFileSync('sh', ['-c', `vllm() { printf '%s\\n' "$@"; }; ${line}`], { encoding: 'utf8' });
  expect(words.trimEnd().split('\n')).toEqual([
    ...['serve', base, '--enable-scale-out', '--enable-lora', '--max-lora-rank', '32', '--lora-modules'],
    JSON.stringify({ name: model, path: model }),
  ]);
  expect(() => serveCommand({ model, lora: { base, rank: 1024 } }, protocol('judge'))).toThrow('rank 1024');
});

test.for([
  ['Qwen/Qwen3-VL-8B', 'Qwen3-VL-8B'],
  ['/scratch/models/Qwen3-VL-8B/', 'Qwen3-VL-8B'],
  [
    '/home/a/prm-run/v0-20260101-120000/checkpoint-500-merged',
    'prm-run/v0-20260101-120000/checkpoint-500-merged',
  ],
  ['/x/grpo/global_step_40/actor/huggingface', 'grpo/global_step_40/actor/huggingface'],
  ['/x/hub/models--org--prm/snapshots/0123456789abcdef', 'prm@0123456789ab'],
  ['./model', 'model'],
])('the checkpoint at %s is %s', ([path, name]) => {
  expect(checkpointName(path)).toBe(name);
});

test('a score is a softmax over the labels, or their share of the vocabulary', () => {
  const logs = [0.1, 0.2, 0.1].map(Math.log);
  expect(stepScore(logs, protocol('visualprm-advantage'))).toBeCloseTo(0.5);
  expect(stepScore([900, 900 + Math.log(3)], protocol('judge'))).toBeCloseTo(0.25);
  expect(stepScore(logs, protocol('dreamprm'))).toBeCloseTo(0.1);
  for (const log of [undefined, null, NaN, -Infinity, -9999])
    expect(() => stepScore([log], protocol('dreamprm'))).toThrow('no finite probability for the label "+"');
});

test.for([
  [true, [1, 2, 8, 7, 7, 9, 3, 8, 7, 9, 4, 5]],
  [false, [0, 1, 2, 8, 7, 9, 3, 8, 7, 9, 4, 5]],
  [false, [1, 2, 8, 7, 9, 6, 3, 8, 7, 9, 4, 5]],
  [false, [1, 2, 8, 7, 9, 8, 7, 9, 3, 4, 5]],
  [false, [1, 2, 8, 7, 9, 3, 4, 5]],
  [false, [1, 2, 8, 7, 9, 3, 8, 7, 9, 4, 5, 6]],
] as const)('is the prompt with two whole images: %s, %j', ([fits, ran]) => {
  const setting = { api: {}, maxTokens: 99, vision: { edges: [8, 9], opening: '<img>' } } as RouteSetting;
  const check = () => checkPrompt([...ran], [[1, 2], [3], [4, 5]], setting);
  if (fits) expect(check).not.toThrow();
  else expect(check).toThrow("does not build the protocol's prompt");
});
