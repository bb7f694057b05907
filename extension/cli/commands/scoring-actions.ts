import { evaluateFilter } from '../../app/filter/evaluate';
import { startFileJob } from '../../app/scoring/file-job';
import { summariseModel } from '../../app/scoring/model-summary';
import { projectSink } from '../../app/scoring/project-scores';
import { rowsOfShard, type Shard } from '../../app/scoring/question-batches';
import { scoreRows, type ScoringTask } from '../../app/scoring/score-rows';
import { ScorerKeeper } from '../../app/scoring/scorer-keeper';
import { UserError } from '../../domain/errors';
import type { Job } from '../../domain/job';
import { knownModels } from '../../domain/known-models';
import { describeDownload, describeScoring, scoringWarnings } from '../../domain/scoring-report';
import type { Backend, Device } from '../../scorer/backend';
import { cudaDownload, fetchCudaLibraries } from '../../scorer/devices/cuda-download';
import { locateModel, obtainModel } from '../../scorer/hub/model-source';
import { localBackend } from '../../scorer/local-backend';
import type { ScorerOptions } from '../../scorer/local-scorer';
import { knownProtocols } from '../../scorer/prompts/known-protocols';
import { checkDatabaseSupport } from '../../store/connection';
import { inContext } from '../context';
import type { CommonOptions } from '../options';
import { print, warn } from '../output';
import type { ScoreOutputOptions, ScoresOption } from '../score-options';

interface ModelOptions extends CommonOptions, Pick<ScorerOptions, 'device' | 'precision'> {
  protocol?: string;
  base?: string;
  cuda?: string;
  endpoint?: string[];
}

async function backendOf(reference: string, options: ModelOptions, job: Job): Promise<Backend> {
  const { endpoint: addresses, protocol } = options;
  if (addresses) {
    const { serverBackend } = await import('../../scorer/server/server-backend');
    const endpoints = addresses.map((endpoint) => ({ endpoint, key: process.env.PRM_LENS_API_KEY }));
    return serverBackend({ endpoints, model: reference, protocol }, job);
  }
  const source = await locateModel(reference, '.', job.signal, options.base);
  if (source.download) warn(`${source.name}: ${describeDownload(source.download)}`);
  if (source.base) warn(`Base model: ${source.base.name}.`);
  return localBackend(await obtainModel(source, protocol, job), { ...options, cudaFolder: options.cuda });
}

async function withKeeper(
  reference: string,
  options: ModelOptions,
  job: Job,
  work: (keeper: ScorerKeeper) => Promise<void>,
): Promise<void> {
  const keeper = new ScorerKeeper(await backendOf(reference, options, job));
  await work(keeper).finally(() => keeper.unload());
}

function deviceLine(device: Device): string {
  return [`${device.name}.`, ...device.refusals].join(' ');
}

export function score(
  paths: string[],
  options: ModelOptions &
    ScoreOutputOptions &
    ScoresOption & { model: string; where?: string; shard?: Shard },
): Promise<void> {
  return inContext(options, async ({ job, open }) => {
    const { out, format = 'jsonl', force, shard } = options;
    const toProject = !out && !shard && !options.format;
    if (toProject) checkDatabaseSupport();
    const dataset = await open(paths, options.scores);
    const matches = (await evaluateFilter(dataset, options.where ?? '', job)).rows;
    if (matches.length === 0) throw new UserError('No rollout matches the filter.');
    const rows = shard ? rowsOfShard(matches, await dataset.content(job), shard) : matches;
    const target = { out, format, force, print: (text: string) => void process.stdout.write(text) };
    const file = toProject ? undefined : await startFileJob(dataset, rows, target, job);

    await withKeeper(options.model, options, job, async (keeper) => {
      const { protocol, reason } = keeper.backend;
      warn(`Protocol: ${protocol.name} (${protocol.title}), ${reason}.`);
      let told = 0;
      const openSink: ScoringTask['openSink'] = (set, { device }) => {
        warn(`Device: ${deviceLine(device)}`);
        told = device.refusals.length;
        return file?.openSink(set) ?? projectSink(dataset, set, job, { force });
      };
      const report = await scoreRows(dataset, keeper, { rows, openSink }, job);
      await file?.finish();
      // A server may have dropped out on the way.
      keeper.device?.refusals.slice(told).forEach((line) => warn(line));
      for (const { place, error } of report.failures) warn(`${place}: ${error}`);
      scoringWarnings(report).forEach(warn);
      if (toProject || out) print(options, report, describeScoring(report));
      else warn(describeScoring(report));
      if (report.failed > 0) process.exitCode = report.scored + report.earlier > 0 ? 3 : 1;
    }).finally(file?.close);
  });
}

export function listModels(options: CommonOptions): Promise<void> {
  const lines = [
    'Models',
    ...knownModels.map(({ id, description }) => `  ${id.padEnd(38)}${description}`),
    'Protocols',
    ...knownProtocols.map(({ name, title }) => `  ${name.padEnd(38)}${title}`),
  ];
  return inContext(options, () =>
    print(options, { models: knownModels, protocols: knownProtocols }, lines.join('\n')),
  );
}

export function prepareModel(reference: string, options: ModelOptions): Promise<void> {
  return inContext(options, ({ job }) =>
    withKeeper(reference, options, job, async (keeper) => {
      const { device } = await keeper.use(job, (getScorer) => getScorer());
      const model = summariseModel(keeper.backend);
      const lines = [
        `Model:    ${model.name} (${model.architecture}), in ${model.folder}`,
        `Protocol: ${model.protocol} (${model.title}), ${model.reason}`,
        `Score:    ${model.score}. ${model.meaning}`,
        `Images:   ${model.images}`,
        `Device:   ${deviceLine(device)}`,
        `Prompt:\n${model.prompt}`,
      ];
      print(options, { model, protocol: keeper.backend.protocol, device }, lines.join('\n'));
    }),
  );
}

export function fetchCuda(options: CommonOptions): Promise<void> {
  return inContext(options, async ({ job }) => {
    warn(`From PyPI: ${describeDownload(cudaDownload)}`);
    const folder = await fetchCudaLibraries(job);
    print(
      options,
      { folder },
      `The CUDA libraries are in ${folder}. They need NVIDIA's driver 580 or later.`,
    );
  });
}
