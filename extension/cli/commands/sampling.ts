import { resolve } from 'node:path';
import type { Command } from 'commander';
import { normaliseEndpoint } from '../../domain/endpoint';
import {
  samplingDefaults,
  samplingLimits,
  type GenerationOptions,
  type ServerOptions,
} from '../../domain/sampling-options';
import type { Troubles } from '../../protocol/calls/sampling';
import { inContext } from '../context';
import { numberOption, subcommand, withImagesOption, type CommonOptions } from '../options';
import { print, textTable, warn } from '../output';
import { scoresOption, type ScoresOption } from '../score-options';

type SamplingOptions = CommonOptions & ServerOptions & { dryRun?: boolean };

const wording = (): Promise<typeof import('../../protocol/sampling-wording')> =>
  import('../../protocol/sampling-wording');

function limited(name: keyof typeof samplingLimits): (text: string) => number {
  const [least, most] = samplingLimits[name];
  return numberOption(least, most, { whole: name !== 'temperature' });
}

function withServerOptions(command: Command): Command {
  const { temperature, maxTokens, concurrency } = samplingDefaults;
  return withImagesOption(command)
    .requiredOption('--endpoint <url>', 'an OpenAI-compatible server, such as http://localhost:8000/v1')
    .requiredOption('--model <name>', 'the policy model, as the server names it')
    .option('--temperature <number>', 'the sampling temperature', limited('temperature'), temperature)
    .option(
      '--max-tokens <count>',
      'where a solution or continuation is cut off',
      limited('maxTokens'),
      maxTokens,
    )
    .option(
      '--concurrency <count>',
      'the most requests under way at once',
      limited('concurrency'),
      concurrency,
    )
    .option('--instruction <text>', 'what is added to each question (default: steps, then "Final answer:")')
    .option('--dry-run', 'check the server and count the requests, and stop there')
    .addHelpText('after', '\nA key, if the server wants one, is read from PRM_LENS_API_KEY.');
}

function serverOf(options: SamplingOptions): ServerOptions {
  const { model, temperature, maxTokens, concurrency, instruction = samplingDefaults.instruction } = options;
  const access = { endpoint: normaliseEndpoint(options.endpoint), key: process.env.PRM_LENS_API_KEY };
  return { ...access, model, temperature, maxTokens, concurrency, instruction };
}

async function reportFailures(failed: Troubles): Promise<void> {
  (await wording()).listTroubles(failed).forEach((line) => warn(line));
  if (failed.count > 0) process.exitCode = 1;
}

function addGenerate(program: Command): void {
  const { solutions, continuations, maxSteps } = samplingDefaults;
  withServerOptions(
    subcommand(program, 'mc <questions>', 'make MC labels with a model server, or resume doing so'),
  )
    .requiredOption('--out <file>', "the output, in VisualPRM400K's raw format")
    .option(
      '--solutions <count>',
      'solutions for each question that has none',
      limited('solutions'),
      solutions,
    )
    .option('--continuations <count>', 'continuations for each step', limited('continuations'), continuations)
    .option('--max-steps <count>', 'join the steps of a longer solution', limited('maxSteps'), maxSteps)
    .option('--early-stop', 'sample no step after one that scores 0', false)
    .option('--force', 'throw away the output and start again', false)
    .action(
      (questions: string, options: SamplingOptions & GenerationOptions & { out: string; force: boolean }) =>
        inContext(options, async ({ job }) => {
          const imageFolders = (options.images ?? []).map((folder) => resolve(folder));
          const request = { ...options, questions, imageFolders, server: serverOf(options) };
          const { generateLabels } = await import('../../app/sampling/generation');
          const { describeGeneration, describeGenerationPlan, listTroubles } = await wording();
          if (options.dryRun) {
            const { prepareGeneration } = await import('../../app/sampling/generation-plan');
            const { plan } = await prepareGeneration(request, job);
            return print(
              options,
              plan,
              [...listTroubles(plan.skipped), describeGenerationPlan(plan)].join('\n'),
            );
          }
          const result = await generateLabels(request, job, (plan) =>
            warn([...listTroubles(plan.skipped), describeGenerationPlan(plan)].join('\n')),
          );
          await reportFailures(result.failed);
          print(options, result, describeGeneration(result));
        }),
    );
}

function addRemeasure(program: Command): void {
  withServerOptions(
    subcommand(
      program,
      'remeasure <paths...>',
      'sample more continuations of the steps that match a filter',
      { starts: true },
    ),
  )
    .requiredOption('--where <filter>', 'a filter, as in the editor, such as is:low-mc')
    .addOption(scoresOption('the score set that --where reads'))
    .option(
      '--continuations <count>',
      'the most for each step',
      limited('continuations'),
      samplingDefaults.remeasureContinuations,
    )
    .option(
      '--threshold <score>',
      'a step stops once its interval clears this (default: 2/16)',
      numberOption(0, 1),
    )
    .action(
      (
        paths: string[],
        options: SamplingOptions &
          ScoresOption & { where: string; continuations: number; threshold?: number },
      ) =>
        inContext(options, async ({ open, job, workbench }) => {
          const { where: filter, continuations, threshold = workbench.settings.lowMcCutoff } = options;
          const request = { server: serverOf(options), target: { filter }, continuations, threshold };
          const dataset = await open(paths, options.scores);
          const { remeasure } = await import('../../app/sampling/remeasuring');
          const { describeRemeasurePlan, describeRemeasuring } = await wording();
          if (options.dryRun) {
            const { prepareRemeasuring } = await import('../../app/sampling/remeasure-plan');
            const { plan } = await prepareRemeasuring(dataset, request, job);
            return print(options, plan, describeRemeasurePlan(plan));
          }
          const result = await remeasure(dataset, request, job, (plan) => warn(describeRemeasurePlan(plan)));
          await reportFailures(result.failed);
          print(options, result, describeRemeasuring(result));
        }),
    );
}

function addBestOfN(program: Command): void {
  withImagesOption(
    subcommand(
      program,
      'best-of-n <paths...>',
      "give the accuracy of choosing the best-scored of a question's N candidates",
    ),
  )
    .option(
      '--scores <name>',
      'a score set, "file" or "mc" (default: the file\'s own, else its only set, else MC)',
    )
    .option('--first', 'take the first N candidates in file order, and not the average over all choices of N')
    .action((paths: string[], options: CommonOptions & { scores?: string; first?: boolean }) =>
      inContext(options, async ({ open, job }) => {
        const { reportBestOfN } = await import('../../app/best-of-n/report');
        const { accuracyTable, describeBestOfN } = await wording();
        const draw = options.first ? 'first' : 'average';
        const { checkDefaultIsClear } = await import('../../app/best-of-n/contest');
        const dataset = await open(paths);
        if (options.scores === undefined) await checkDefaultIsClear(dataset, job);
        const report = await reportBestOfN(dataset, { scores: options.scores, draw }, job);
        const text = [
          `Ranked by: ${report.source.name}`,
          textTable(accuracyTable(report)),
          describeBestOfN(report),
        ];
        print(options, { draw, ...report }, text.join('\n'));
      }),
    );
}

export function addSamplingCommands(program: Command): void {
  for (const add of [addGenerate, addRemeasure, addBestOfN]) add(program);
}
