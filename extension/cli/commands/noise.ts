import type { Command } from 'commander';
import { UserError } from '../../domain/errors';
import { inContext } from '../context';
import { numberOption, subcommand, withImagesOption, type CommonOptions } from '../options';
import { print } from '../output';
import { scoresOption, type ScoresOption } from '../score-options';

interface NoiseOptions extends CommonOptions, ScoresOption {
  source?: string;
  ratio: number;
  alpha: number;
  tau?: number;
  priorA?: number;
  priorB?: number;
  lowMc?: number;
}

export function addNoiseCommand(program: Command): void {
  withImagesOption(
    subcommand(
      program,
      'noise <paths...>',
      "how often a data set's MC labels are wrong, from its Estimate queues",
    ),
  )
    .option('--source <name>', 'give the figures for one source')
    .addOption(scoresOption('the score set that is set against MC and the labels'))
    .option(
      '--ratio <share>',
      'the size of the BIS subset that is set against a random one',
      numberOption(0.0001, 1),
      0.25,
    )
    .option('--alpha <number>', "that subset's α", numberOption(0, 1), 0.05)
    .option('--low-mc <score>', 'the highest score of a low-MC positive', numberOption(0, 1))
    .option('--tau <rate>', 'τ in η(k)', numberOption(0.0001, 0.9999))
    .option('--prior-a <number>', "a in η(k)'s Beta(a, b) prior", numberOption(0.0001, Infinity))
    .option('--prior-b <number>', 'b in that prior', numberOption(0.0001, Infinity))
    .addHelpText('after', "\nWithout --low-mc, --tau, --prior-a or --prior-b, the project's settings hold.")
    .action((paths: string[], options: NoiseOptions) =>
      inContext(options, async ({ workbench, job, open }) => {
        workbench.settings = {
          ...workbench.settings,
          lowMcCutoff: options.lowMc ?? workbench.settings.lowMcCutoff,
          pseudoPositiveRate: options.tau ?? workbench.settings.pseudoPositiveRate,
          priorSuccesses: options.priorA ?? workbench.settings.priorSuccesses,
          priorFailures: options.priorB ?? workbench.settings.priorFailures,
        };
        const dataset = await open(paths, options.scores);
        const report = await (
          await import('../../app/review/noise-report')
        ).noiseReport(dataset, options, job);
        if (report.labelled === 0 && options.source === undefined) {
          throw new UserError(
            `${workbench.project.folder} has no Estimate labels for this data set. Run "PRM Lens: Review Low-MC Positives" in VS Code, and start an Estimate.`,
          );
        }
        const { subsetNoise } = await import('../../app/review/subset-noise');
        const subset =
          report.current && options.source === undefined
            ? await subsetNoise(dataset, options, job)
            : undefined;
        const { noiseJson, noiseText } = await import('../noise-output');
        print(options, noiseJson(report, subset), noiseText(report, subset));
      }),
    );
}
