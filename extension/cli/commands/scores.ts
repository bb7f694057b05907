import { Option, type Command } from 'commander';
import { requireScoreSet } from '../../app/score-choice';
import { ImportQuestion } from '../../app/scoring/import-question';
import { exportScores } from '../../app/scoring/score-files';
import { importScores, type ImportOptions } from '../../app/scoring/score-import';
import { deleteScoreSets, renameScoreSet } from '../../app/scoring/set-editing';
import { UserError } from '../../domain/errors';
import { describeScoreImport } from '../../domain/import-report';
import { describeScoreExport } from '../../domain/score-export';
import { formatCount } from '../../domain/wording';
import { checkDatabaseSupport } from '../../store/connection';
import { inContext } from '../context';
import { subcommand, withImagesOption, type CommonOptions } from '../options';
import { print, warn } from '../output';
import {
  scoreFormatOption,
  scoresOption,
  type ScoreOutputOptions,
  type ScoresOption,
} from '../score-options';

const importAdvice: Record<ImportQuestion['option'], string> = {
  force: 'Choose another --name, or pass --force to replace those scores.',
  skipUnmatched: 'Give all of the scored data to --data, or pass --skip-unmatched to import the rest.',
};

function importFiles(
  files: string[],
  options: CommonOptions & ImportOptions & { data?: string[] },
): Promise<void> {
  return inContext(options, async ({ workbench, job, open }) => {
    const dataset = options.data && (await open(options.data));
    const imported = await importScores(workbench, files, dataset, options, job).catch((error: unknown) => {
      if (!(error instanceof ImportQuestion)) throw error;
      throw new UserError(`${error.message} Nothing was imported. ${importAdvice[error.option]}`);
    });
    print(options, imported, describeScoreImport(imported));
    if (!dataset) warn('To check that these scores match the rollouts of a data set, add --data PATH.');
  });
}

function exportSet(
  paths: string[],
  options: CommonOptions & ScoreOutputOptions & ScoresOption & { out: string; set?: string },
): Promise<void> {
  return inContext(options, async ({ job, open }) => {
    const { out, format = 'jsonl', force } = options;
    const dataset = await open(paths, options.scores ?? options.set);
    const set = await requireScoreSet(dataset, job);
    const written = await exportScores(dataset, set, { out, format, force }, job);
    print(options, written, describeScoreExport(written));
  });
}

function listSets(options: CommonOptions): Promise<void> {
  return inContext(options, ({ workbench }) => {
    const sets = workbench.project.scores.listSets();
    const lines = sets.map(({ key, kind, rollouts, created, name, origin }) =>
      [
        key.padEnd(16),
        kind.padEnd(9),
        `${formatCount(rollouts).padStart(9)} scored`,
        (created?.slice(0, 10) ?? '').padEnd(10),
        origin ? `${name}  (from ${origin})` : name,
      ].join('  '),
    );
    print(options, sets, lines.join('\n') || `There are no scores in ${workbench.project.folder}.`);
  });
}

function renameSet(nameOrKey: string, name: string, options: CommonOptions): Promise<void> {
  return inContext(options, ({ workbench }) => {
    const set = renameScoreSet(workbench, nameOrKey, name);
    print(options, set, `The score set ${set.key} is now called ${set.name}.`);
  });
}

function deleteSets(namesOrKeys: string[], options: CommonOptions): Promise<void> {
  return inContext(options, ({ workbench }) => {
    const sets = deleteScoreSets(workbench, namesOrKeys);
    print(options, sets, sets.map(({ name }) => `Deleted the scores of ${name}.`).join('\n'));
  });
}

export function addScoresCommands(program: Command): void {
  const scores = program
    .command('scores')
    .description("import, export, list, rename and delete the project's model scores")
    .hook('preAction', checkDatabaseSupport);
  subcommand(
    scores,
    'import <files...>',
    'store lines of {"scores": […]}, the output of `score --out`, or the BIS evaluator\'s predictions',
    { starts: true },
  )
    .option('--data <paths...>', 'the data set that was scored')
    .option('--name <name>', "the score set's name (default: the file's, or the one that it holds)")
    .option('--skip-unmatched', 'leave out lines whose id is not in the data set')
    .option('--force', 'replace scores that the set of this name has for the same rollouts')
    .action(importFiles);
  withImagesOption(subcommand(scores, 'export <paths...>', "write a data set's stored scores to a file"))
    .requiredOption('--out <file>', 'the file to write')
    .addOption(scoresOption('the score set to write'))
    .addOption(new Option('--set <name-or-key>', 'the same as --scores').conflicts('scores'))
    .addOption(scoreFormatOption())
    .option('--force', 'replace the file if it exists', false)
    .action(exportSet);
  subcommand(scores, 'list', 'list the stored score sets').action(listSets);
  subcommand(scores, 'rename <name-or-key> <new-name>', 'rename a score set').action(renameSet);
  subcommand(
    scores,
    'delete <names-or-keys...>',
    'delete score sets, for every data set of the project',
  ).action(deleteSets);
}
