import type { Command } from 'commander';
import { setLabelsAreApart } from '../../domain/evalset/messages';
import {
  describeAttaching,
  describeBenchExport,
  describeImport,
  describeMoves,
  describeRestore,
} from '../../domain/label-wording';
import { checkDatabaseSupport } from '../../store/connection';
import { inContext } from '../context';
import { subcommand, type CommonOptions } from '../options';
import { print, warn } from '../output';

export function addLabelsCommands(program: Command): void {
  const labels = program
    .command('labels')
    .description("export, merge and restore the project's labels")
    .hook('preAction', checkDatabaseSupport);

  subcommand(labels, 'export', 'print every label event as JSON Lines, in time order').action(
    (options: CommonOptions) =>
      inContext(options, async ({ workbench }) => {
        const lines = (await import('../../app/labels/event-files')).eventLines(workbench);
        if (lines.length === 0) warn(`There are no labels in ${workbench.project.folder}.`);
        const { setFolders } = await import('../../app/evalset/set-folder');
        if (setFolders(workbench.project).length > 0) warn(setLabelsAreApart);
        process.stdout.write(lines.join(''));
      }),
  );

  subcommand(labels, 'import <files...>', 'merge exported label events; doing it twice changes nothing', {
    starts: true,
  })
    .option('--data <paths...>', 'a data set in which to look for their rollouts')
    .action((files: string[], options: CommonOptions & { data?: string[] }) =>
      inContext(options, async ({ workbench, job, open }) => {
        const { importEvents } = await import('../../app/labels/event-files');
        const counts = await importEvents(
          workbench,
          files,
          job,
          options.data ? [await open(options.data)] : [],
        );
        print(options, counts, describeImport(counts));
      }),
    );

  subcommand(labels, 'attach <paths...>', 'preview attaching labels to rollouts whose image paths changed')
    .option('--apply', 'attach them', false)
    .action((paths: string[], options: CommonOptions & { apply: boolean }) =>
      inContext(options, async ({ job, open }) => {
        const { attachLabels, planAttaching } = await import('../../app/labels/attaching');
        const plan = await (options.apply ? attachLabels : planAttaching)(await open(paths), job);
        const next =
          !options.apply && plan.moves.length > 0 ? ['Pass --apply if the images are the same.'] : [];
        print(
          options,
          plan,
          [describeAttaching(plan, options.apply), ...describeMoves(plan), ...next].join('\n'),
        );
      }),
    );

  subcommand(
    labels,
    'bench <paths...>',
    "write a data set's fully labelled rollouts in VisualProcessBench's format",
  )
    .requiredOption('--out <file>', 'the file to write')
    .option('--annotator <name>', 'whose labels (default: yours)')
    .option('--force', 'replace the file if it exists', false)
    .action((paths: string[], options: CommonOptions & { out: string; annotator?: string; force: boolean }) =>
      inContext(options, async ({ workbench, job, open }) => {
        const { exportBench } = await import('../../app/labels/bench-export');
        const counts = await exportBench(
          await open(paths),
          { ...options, annotator: options.annotator ?? workbench.annotator },
          job,
        );
        print(options, counts, describeBenchExport(counts));
      }),
    );

  subcommand(labels, 'restore', 'replace a damaged label database with its newest sound backup').action(
    (options: CommonOptions) =>
      inContext(options, async ({ workbench }) => {
        const restored = (await import('../../store/restore')).restoreFromBackup(
          workbench.project.labelsFile.path,
        );
        print(options, restored, describeRestore(restored));
      }),
  );
}
