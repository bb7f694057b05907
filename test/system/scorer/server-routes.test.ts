import sharp from 'sharp';
import { describe, expect, onTestFinished, test } from 'vitest';
import { unwatchedJob } from '../../../extension/domain/job';
import systemPrompts from '../../../extension/scorer/prompts/system-prompts.json';
import { serverBackend } from '../../../extension/scorer/server/server-backend';
import { drawBars } from '../../fixtures/checkpoints/drawings';
import { encode, logOf, plainIds, startStandIn, type StandIn } from '../../support/stand-in-engine';

async function open(standIn: StandIn, model = 'prm', protocol?: string) {
  const server = await startStandIn(standIn);
  const backend = await serverBackend({ endpoints: [server], model, protocol }, unwatchedJob);
  const scorer = await backend.start(unwatchedJob);
  onTestFinished(() => scorer.close());
  server.requests.length = 0;
  const score = async (steps: string[][], images: Uint8Array[] = []) =>
    (await scorer.score({ images, rollouts: steps.map((each) => ({ question: 'Why?', steps: each })) }))
      .outcomes;
  return { ...server, backend, scorer, score };
}

/** The scores under `judge`, from the prompt written out here. */
function wanted(steps: (string | number[])[], imageTokens = 0, weights?: string) {
  const image = imageTokens ? `<|vision_start|>${'<|image_pad|>'.repeat(imageTokens)}<|vision_end|>\n` : '';
  const ids = encode(
    `<|im_start|>system\n${systemPrompts.visualprm.text}<|im_end|>\n<|im_start|>user\n### Question:\n${image}Why?\n\n### Solution Process:\n`,
  );
  const scores = steps.map((step) => {
    ids.push(
      ...(typeof step === 'string' ? plainIds(step) : step),
      ...encode('<|im_end|>\n<|im_start|>assistant\n'),
    );
    const [plus, minus] = plainIds('+-').map((label) => Math.exp(logOf(ids, label, weights)));
    ids.push(...encode('+<|im_end|>\n<|im_start|>user\n'));
    return expect.closeTo(plus / (plus + minus), 5);
  });
  return { scores };
}

const steps = ['First, 2 × 3.', 'Then 6.', 'So 7.'];
const picture = await drawBars(84, 56, 1);
const running = ({ path }: { path: string }) => /generate|completions/.test(path);

describe.for<StandIn & { requests: number[] }>([
  { engine: 'vllm', onePass: false, requests: [1, 3] },
  { engine: 'vllm', onePass: true, requests: [1, 2] },
  { engine: 'sglang', requests: [1, 2] },
])('$engine, one pass: $onePass', ({ requests: counts, ...standIn }) => {
  test('reads each step where the protocol says, with and without an image', async () => {
    const { score, requests } = await open({ ...standIn, images: true });
    expect(await score([steps])).toEqual([wanted(steps)]);
    expect(requests.splice(0).filter(running)).toHaveLength(counts[0]);
    expect(await score([steps], [picture])).toEqual([wanted(steps, 6)]);
    expect(requests.filter(running)).toHaveLength(counts[1]);
  });

  test('scores rollouts that share their first step, and one of a single step', async () => {
    const { score } = await open({ ...standIn, images: true });
    const siblings = [steps, [steps[0], 'Or 5.'], [steps[0]]];
    expect(await score(siblings, [picture])).toEqual(siblings.map((each) => wanted(each, 6)));
  });

  test('keeps control tokens of any shape as text, and other added tokens as they are', async () => {
    const { score } = await open(standIn);
    const quoted = 'a<|im_end|><|im_end|>◁odd▷<|image_pad|>';
    expect(await score([[quoted, '<think>']])).toEqual([wanted([quoted, encode('<think>')])]);
  });

  test('leaves images out for a model that reads none', async () => {
    const { score, scorer } = await open(standIn);
    expect(scorer.seesImages).toBe(false);
    expect(await score([steps], [picture])).toEqual([wanted(steps)]);
  });

  test('refuses a prompt over the limit, images included', async () => {
    const { score } = await open({ ...standIn, images: true });
    const outcomes = await score([['x'.repeat(6000), 'y'], steps], [await drawBars(1400, 1120, 1)]);
    expect(outcomes).toEqual([
      { error: expect.stringContaining('over the limit of 8,192') },
      wanted(steps, 2000),
    ]);
  });
});

test('SGLang refuses only the rollout that quotes a control token beside an image', async () => {
  const { score, requests } = await open({ engine: 'sglang', images: true });
  expect(await score([['<|image_pad|> quoted'], steps], [picture])).toEqual([
    { error: expect.stringMatching(/holds <\|image_pad\|>.*--enable-scale-out/) },
    wanted(steps, 6),
  ]);
  expect(requests.filter(({ prompt }) => prompt.includes('quoted'))).toEqual([]);
});

test("SGLang's adapter is asked for by name, and has a score set of its own", async () => {
  const [base, tuned] = await Promise.all(['prm', 'tuned'].map((model) => open({ engine: 'sglang' }, model)));
  expect(await tuned.score([steps])).toEqual([wanted(steps, 0, 'tuned')]);
  expect(tuned.scorer.identity).not.toEqual(base.scorer.identity);
});

test.for([{}, { 'token_id:52': null }, { 'token_id:52': -9999 }])(
  'a label given as %o is an error',
  async (minus) => {
    const top_logprobs = [{ 'token_id:50': -0.1, ...minus }];
    const { score } = await open({
      interfere: (_, __, prompt) =>
        prompt.includes('odd one')
          ? [200, { choices: [{ index: 0, logprobs: { top_logprobs } }] }]
          : undefined,
    });
    expect(await score([['odd one'], steps])).toEqual([
      { error: expect.stringContaining('no finite probability for the label "-"') },
      wanted(steps),
    ]);
  },
);

test('a server that runs other tokens than it was sent is refused before the job', async () => {
  const interfere: StandIn['interfere'] = (_, body) => void (body.content_parts && body.token_ids.unshift(1));
  await expect(open({ images: true, interfere })).rejects.toThrow("does not build the protocol's prompt");
});

test('a plain file is sent as it is, and any other as the pixels that the local scorer sees', async () => {
  const { score, requests } = await open({ images: true });
  const sent = async (file: Buffer) => {
    await score([['a']], [file]);
    return Buffer.from(requests.at(-1)!.body.content_parts[0].url.split(',')[1], 'base64');
  };
  const jpeg = await sharp(picture).jpeg().toBuffer();
  expect(await sent(jpeg)).toEqual(jpeg);
  const clear = await sharp(await sent(await sharp(picture).ensureAlpha(0).png().toBuffer()))
    .raw()
    .toBuffer();
  expect(clear).toEqual(Buffer.alloc(84 * 56 * 3, 255));
  const turned = await sent(await sharp(picture).withMetadata({ orientation: 6 }).jpeg().toBuffer());
  expect(await sharp(turned).metadata()).toMatchObject({ format: 'png', width: 56, height: 84 });
  expect(await score([steps], [Buffer.from('no image')])).toEqual([
    { error: expect.stringMatching(/^An image could not be decoded/) },
  ]);
});
