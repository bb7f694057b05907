// Scores the same rollouts with PRM Lens, with a PyTorch loop and with vLLM, on the same device.
// Options: --shape NAME,… (see scoring/shapes.ts)  --device cpu|gpu|cuda|webgpu  --precision fp32,int8,fp16
//          --questions N  --rollouts 4,1  --image 448x448,800x400  --cuda DIR
//          --endpoint URL --model NAME: on a GPU, your vLLM, which serves the one shape that is named
//          --only local,server,archive
// On the CPU, PyTorch and vLLM are installed. For a GPU, $PYTHON names a Python with torch and transformers.
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { unwatchedJob } from '../../extension/domain/job';
import type { Precision } from '../../extension/protocol/scorer-child';
import { locateModel } from '../../extension/scorer/hub/model-source';
import { localBackend } from '../../extension/scorer/local-backend';
import type { ScorerOptions } from '../../extension/scorer/local-scorer';
import { openModel, type Model } from '../../extension/scorer/model';
import { enginesPython, startVllm } from '../../scripts/tools/vllm';
import { writeRandomCheckpoint } from '../fixtures/checkpoints/random-checkpoint';
import { scoreWithTransformers, torchDevice } from '../fixtures/checkpoints/reference';
import { writeGpuArchive } from './scoring/gpu-archive';
import { benchmarkServerScoring } from './scoring/server';
import { shapes } from './scoring/shapes';
import { timeVllm } from './scoring/vllm-peer';
import { gapsBetween, imageSizes, questionInventor, timeScorer, type Question } from './scoring/workload';
import { printTable, scratchFolder } from './support/measure';

const { values: options } = parseArgs({
  options: Object.fromEntries(
    [
      'shape',
      'device',
      'precision',
      'questions',
      'rollouts',
      'image',
      'cuda',
      'endpoint',
      'model',
      'only',
    ].map((name) => [name, { type: 'string' as const }]),
  ),
  strict: false,
}) as { values: Partial<Record<string, string>> };
const parts = (options.only ?? 'local,server,archive').split(',');
const device = (options.device ?? (torchDevice() === 'cuda' ? 'gpu' : 'cpu')) as ScorerOptions['device'];
const onCpu = device === 'cpu';
const precisions = (options.precision ?? (onCpu ? 'fp32,int8' : 'fp16')).split(',') as Precision[];
const scratch = scratchFolder();
process.env.PRM_LENS_CACHE = join(scratch, 'cache');
const invent = questionInventor(scratch, options.image ?? imageSizes[onCpu ? 'cpu' : 'gpu']);

/** Only a judge's prompts are ones that vLLM's chat route builds. */
async function vllmRates(model: Model, warmUp: Question[], sets: Question[][]) {
  if (!model.protocol.baseline || (!onCpu && !options.endpoint)) return [];
  const line = localBackend(model, { device }).serveCommand!;
  const server = options.endpoint
    ? { endpoint: options.endpoint, stop: () => Promise.resolve() }
    : await startVllm(line);
  const rates = [];
  try {
    for (const questions of [warmUp, ...sets])
      rates.push(
        await timeVllm(server.endpoint, model.protocol.system, questions, Boolean(model.architecture.vision)),
      );
  } finally {
    await server.stop();
  }
  return rates.slice(1);
}

async function compareLocal(shape: string) {
  const [protocol, source] = shapes[shape];
  const folder =
    typeof source === 'string'
      ? await (await locateModel(source, scratch, unwatchedJob.signal)).obtain(unwatchedJob)
      : writeRandomCheckpoint(join(scratch, shape), source);
  const model = await openModel(folder, shape, protocol, unwatchedJob);
  const warmUp = await invent(onCpu ? 1 : 16, 1);
  const sets: Question[][] = [];
  for (const each of (options.rollouts ?? '4,1').split(','))
    sets.push(await invent(Number(options.questions ?? (onCpu ? 8 : 96)), Number(each)));

  const ours = [];
  for (const precision of precisions) {
    const scorer = await localBackend(model, { device, precision, cudaFolder: options.cuda }).start(
      unwatchedJob,
    );
    await timeScorer(scorer, warmUp);
    for (const [set, questions] of sets.entries())
      ours.push({ set, name: scorer.device.name, ...(await timeScorer(scorer, questions)) });
    scorer.close();
  }
  const torch = scoreWithTransformers(
    sets.map((questions) => ({
      folder,
      protocol,
      rollouts: [...warmUp, ...questions].map(([first]) => first),
      device: onCpu ? 'cpu' : 'cuda',
      dtype: onCpu || precisions[0] === 'fp32' ? 'float32' : 'float16',
      // Enough that the loop never waits for an image.
      workers: onCpu ? 1 : 6,
      warmUp: warmUp.length,
      onePass: true,
    })),
    process.env.PYTHON ?? (onCpu ? await enginesPython() : undefined),
  );
  const vllm = await vllmRates(model, warmUp, sets);

  printTable(
    `${shape} in rollouts/s, against ${torch[0].versions} on ${torch[0].device}`,
    ours.map(({ set, name, rate, scores }) => {
      const { seconds, tokens, scores: wanted } = torch[set];
      const count = sets[set].length;
      return {
        Device: name,
        'Rollouts a question': String(sets[set][0].length),
        'Tokens a rollout': String(Math.round(tokens.slice(-count).reduce((a, b) => a + b) / count)),
        'PRM Lens': rate,
        PyTorch: count / seconds,
        '× PyTorch': (rate * seconds) / count,
        vLLM: vllm[set],
        '× vLLM': rate / vllm[set],
        ...gapsBetween(scores, wanted.slice(-count).flat()),
      };
    }),
  );
}

if (parts.includes('local')) {
  for (const shape of (options.shape ?? (onCpu ? 'smollm2-135m,smolvlm-256m' : 'internvl-1b')).split(','))
    await compareLocal(shape);
}
if (parts.includes('server') && (onCpu || options.endpoint))
  await benchmarkServerScoring({ endpoint: options.endpoint, model: options.model });
if (parts.includes('archive') && process.platform === 'linux' && process.arch === 'x64') {
  const path = '.cache/prm-lens-gpu-check.pyz';
  console.log(
    `\nWrote ${path}, ${((await writeGpuArchive(path)) / 1e6).toFixed(1)} MB. On a GPU machine: python3 FILE`,
  );
}
