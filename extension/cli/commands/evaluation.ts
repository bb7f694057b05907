import { statSync } from 'node:fs';
import { InvalidArgumentError, Option, type Command } from 'commander';
import { UserError } from '../../domain/errors';
import type { EvaluationReport } from '../../domain/evaluation/report';
import type { ThresholdRule } from '../../domain/evaluation/thresholds';
import { maxSeed } from '../../domain/random';
import { parseFraction } from '../../domain/wording';
import { inContext, type CliContext } from '../context';
import { numberOption, subcommand, withImagesOption, type CommonOptions } from '../options';
import { print } from '../output';

interface EvalOptions extends CommonOptions {
  threshold: ThresholdRule;
  scores?: string;
  against?: string;
  labels?: string;
  seed: number;
  format: 'text' | 'markdown' | 'latex' | 'csv';
}

function thresholdOption(text: string): ThresholdRule {
  if (text === 'cross-validated' || text === 'tuned-on-test') return text;
  const value = parseFraction(text);
  if (value >= 0 && value <= 1) return value;
  throw new InvalidArgumentError('It must be a number from 0 to 1, cross-validated, or tuned-on-test.');
}

async function runEvaluation(
  paths: string[],
  options: EvalOptions,
  { job, open }: CliContext,
): Promise<EvaluationReport> {
  const judging = { rule: options.threshold, seed: options.seed };
  const { evaluatePredictions, isPredictionsFile } =
    await import('../../app/evaluation/evaluate-predictions');
  if (await isPredictionsFile(paths[0])) {
    if (paths.length > 1 || options.scores !== undefined || options.labels !== undefined)
      throw new UserError(
        `${paths[0]} holds its own scores and labels. Give it alone, or compare it by --against FILE.`,
      );
    return evaluatePredictions([paths, options.against ?? []].flat(), judging, job);
  }
  const { evaluateDataset } = await import('../../app/evaluation/evaluate-dataset');
  const { defaultJudge } = await import('../../app/evaluation/judges');
  const dataset = await open(paths);
  const judges = [options.scores ?? (await defaultJudge(dataset, job)), options.against ?? []]
    .flat()
    .map((name) => (statSync(name, { throwIfNoEntry: false })?.isFile() ? { file: name } : name));
  return evaluateDataset(dataset, { ...judging, judges, labels: options.labels }, job);
}

export function addEvalCommand(program: Command): void {
  withImagesOption(
    subcommand(
      program,
      'eval <paths...>',
      "judge the BIS evaluator's predictions file, or a data set's scores, against human labels",
    ),
  )
    .option('--threshold <rule>', 'a number, cross-validated, or tuned-on-test', thresholdOption, 0.5)
    .option(
      '--scores <name>',
      'for a data set: a score set, a file of scores, mc, or mc-label (default: its only score set)',
    )
    .option('--against <name>', 'a second score set or predictions file, to compare with a paired interval')
    .option(
      '--labels <whose>',
      "for a data set: file, project, or an annotator's name (default: file, else project)",
    )
    .option('--seed <n>', 'for the folds and the bootstrap', numberOption(0, maxSeed, { whole: true }), 0)
    .addOption(
      new Option('--format <format>', 'of the tables')
        .choices(['text', 'markdown', 'latex', 'csv'])
        .default('text'),
    )
    .action((paths: string[], options: EvalOptions) =>
      inContext(options, async (context) => {
        const report = await runEvaluation(paths, options, context);
        const { evaluationJson, evaluationText } = await import('../evaluation-output');
        print(options, evaluationJson(report), evaluationText(report, options.format));
      }),
    );
}
