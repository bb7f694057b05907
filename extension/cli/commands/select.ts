import { Option, type Command } from 'commander';
import { corpusWorkers } from '../../corpus/workers';
import { exportFormats } from '../../domain/export-options';
import { describeExport, type ExportReport } from '../../domain/export-report';
import { quoteValue } from '../../domain/filter-syntax';
import { defaultSelection, maxSeed, methods, type Ranking } from '../../domain/selection';
import { inContext } from '../context';
import { numberOption, subcommand, type CommonOptions } from '../options';
import { print, warn } from '../output';
import {
  limitsIn,
  ratioOption,
  requestIn,
  withOutputOptions,
  withWritingOptions,
  type OutputOptions,
  type WritingOptions,
} from '../selection-options';
import { previewText, statisticsText } from '../selection-text';

type SelectOptions = Omit<WritingOptions, 'out'> & Ranking & { out?: string; name?: string };

function printReport(options: CommonOptions, report: ExportReport): void {
  const beside = [report.manifest, report.meta].filter(Boolean).join(' and ');
  print(options, report, [...describeExport(report), `Beside it: ${beside}`].join('\n'));
}

function select(paths: string[], { out, name, ...options }: SelectOptions): Promise<void> {
  const given = { ...options, out: out ?? '' };
  const request = out === undefined ? undefined : requestIn(given, paths);
  const { method, ratio, alpha, seed, force } = options;
  corpusWorkers.warmUp();
  return inContext(options, async ({ open, job, workbench }) => {
    const spec = { method, ratio, alpha, seed, ...limitsIn(given, workbench) };
    const saving =
      name === undefined ? undefined : { name, ...(await import('../../app/select/saved-selections')) };
    saving?.checkSelectionName(workbench.project, saving.name, force);
    const [dataset, { selectRows }, { exportSelection }] = await Promise.all([
      open(paths, options.scores),
      import('../../app/select/selection'),
      import('../../app/select/export'),
    ]);
    const selection = await selectRows(dataset, spec, job);
    if (request) printReport(options, await exportSelection(dataset, selection, request, job));
    else {
      const words = await (await import('../../app/select/statistics')).wordCounts(dataset.corpus).get(job);
      const preview = new (await import('../../app/select/preview')).Previewer(selection.pool, words).preview(
        spec,
      );
      print(options, preview, previewText(preview));
      if (!saving) warn('This is a preview. To write the subset, add --out FILE.');
    }
    if (!saving) return;
    await saving.saveSelection(dataset, selection, { name: saving.name, spec, force }, job);
    warn(`Saved. The filter in:${quoteValue(saving.name)} matches it.`);
  });
}

function convert(paths: string[], options: WritingOptions & { to: WritingOptions['format'] }): Promise<void> {
  const request = requestIn({ ...options, format: options.to }, paths);
  corpusWorkers.warmUp();
  return inContext(options, async ({ open, job, workbench }) => {
    const [dataset, { findPool }, { wholePool }, { exportSelection }] = await Promise.all([
      open(paths, options.scores),
      import('../../app/select/pool'),
      import('../../app/select/selection'),
      import('../../app/select/export'),
    ]);
    const selection = wholePool(await findPool(dataset, limitsIn(options, workbench), job));
    printReport(options, await exportSelection(dataset, selection, request, job));
  });
}

function stats(paths: string[], options: CommonOptions): Promise<void> {
  return inContext(options, async ({ open, job }) => {
    const [dataset, { statisticsOf, wordCounts }] = await Promise.all([
      open(paths),
      import('../../app/select/statistics'),
    ]);
    const statistics = statisticsOf(dataset, await wordCounts(dataset.corpus).get(job));
    print(
      options,
      { ...statistics.all, sources: Object.fromEntries(statistics.sources) },
      statisticsText(statistics),
    );
  });
}

function rerun(manifest: string, paths: string[], options: OutputOptions): Promise<void> {
  return inContext(options, async ({ workbench, job }) => {
    const { rerunExport } = await import('../../app/select/rerun');
    printReport(options, await rerunExport(workbench, { ...options, manifest, paths }, job));
  });
}

export function addSelectCommands(program: Command): void {
  subcommand(
    program,
    'stats <paths...>',
    "give the BIS paper's statistics, for each source and in all",
  ).action(stats);

  withWritingOptions(
    subcommand(program, 'select <paths...>', 'keep the top share of each source, and write it for a trainer')
      .addOption(new Option('--method <method>', 'what ranks the rollouts').choices(methods).default('bis'))
      .option(
        '--ratio <share>',
        'the share of each source to keep, as 0.25 or 25%',
        ratioOption,
        defaultSelection.ratio,
      )
      .option(
        '--alpha <number>',
        'α in BIS = (p(1 − p) + α) × R',
        numberOption(0, Infinity),
        defaultSelection.alpha,
      )
      .option(
        '--seed <number>',
        'break ties by this seed and not by file order; random draws use 0 without it',
        numberOption(0, maxSeed, { whole: true }),
      )
      .option('--out <file>', 'the file to write (default: print a preview)')
      .option('--name <name>', 'save the selection in the project, for the filter in:NAME')
      .addOption(new Option('--format <format>', 'what to write').choices(exportFormats).default('prm')),
  ).action(select);

  withWritingOptions(
    subcommand(program, 'convert <paths...>', "write every rollout in a trainer's format")
      .addOption(new Option('--to <format>', 'what to write').choices(exportFormats).makeOptionMandatory())
      .requiredOption('--out <file>', 'the file to write'),
  ).action(convert);

  withOutputOptions(
    subcommand(
      program,
      'rerun <manifest> [paths...]',
      'write an export again; give paths if its inputs have moved',
    ).requiredOption('--out <file>', 'the file to write'),
  ).action(rerun);
}
