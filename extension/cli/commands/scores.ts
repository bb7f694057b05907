import type { Command } from 'commander';
import { requireScoreSet } from '../../app/model-scores';
import { exportScores } from '../../app/scoring/score-files';
import { importScores } from '../../app/scoring/score-import';
import { UserError } from '../../domain/errors';
import { describeScoreImport } from '../../domain/scoring-report';
import { plural } from '../../domain/wording';
import { checkOutput } from '../../platform/atomic-file';
import { checkDatabaseSupport } from '../../store/connection';
import { inContext } from '../context';
import { subcommand, type CommonOptions } from '../options';
import { print } from '../output';
import { scoreFormatOption, type ScoreOutputOptions } from '../score-options';

function importFiles(files: string[], options: CommonOptions & { data?: string[] }): Promise<void> {
  return inContext(options, async ({ workbench, job, open }) => {
    const datasetFor = (path: string): ReturnType<typeof open> => {
      if (options.data) return open(options.data);
      throw new UserError(
        `${path} holds the BIS evaluator's predictions, which name no rollouts. Add --data with the file that was evaluated.`,
      );
    };
    const imported = await importScores(workbench, files, datasetFor, job);
    print(options, imported, describeScoreImport(imported));
  });
}

function exportSet(
  paths: string[],
  options: CommonOptions & ScoreOutputOptions & { out: string; set?: string },
): Promise<void> {
  return inContext(options, async ({ workbench, job, open }) => {
    const { out, format = 'jsonl', force } = options;
    const dataset = await open(paths, options.set);
    checkOutput(out, { inputs: dataset.inputs, force });
    const set = requireScoreSet(dataset);
    const rollouts = await exportScores(dataset, set, { out, format }, job);
    print(options, { set, rollouts }, `Wrote the scores of ${plural(rollouts, 'rollout')} by ${set.name}.`);
  });
}

function listSets(options: CommonOptions): Promise<void> {
  return inContext(options, ({ workbench }) => {
    const sets = workbench.project.scores.sets();
    const lines = sets.map(({ key, kind, name }) => `${key.padEnd(16)}  ${kind.padEnd(9)}  ${name}`);
    print(options, sets, lines.join('\n') || `There are no scores in ${workbench.project.folder}.`);
  });
}

export function addScoresCommands(program: Command): void {
  const scores = program
    .command('scores')
    .description("import, export and list the project's model scores")
    .hook('preAction', checkDatabaseSupport);
  subcommand(
    scores,
    'import <files...>',
    "store the output of `score --out`, or the BIS evaluator's predictions",
    { starts: true },
  )
    .option('--data <paths...>', 'the data set that the predictions were made from')
    .action(importFiles);
  subcommand(scores, 'export <paths...>', "write a data set's stored scores to a file")
    .requiredOption('--out <file>', 'the file to write')
    .option('--set <name-or-key>', 'which scores (default: the newest)')
    .addOption(scoreFormatOption())
    .option('--force', 'replace the file if it exists', false)
    .action(exportSet);
  subcommand(scores, 'list', 'list the stored score sets').action(listSets);
}
