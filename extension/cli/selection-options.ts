import { resolve } from 'node:path';
import { InvalidArgumentError, Option, type Command } from 'commander';
import type { ExportRequest } from '../app/select/export';
import type { Workbench } from '../app/workbench';
import {
  checkExportOptions,
  defaultExport,
  labelKinds,
  targets,
  type ExportOptions,
} from '../domain/export-options';
import type { CorrectionRule } from '../domain/review/corrections';
import { ratioFault, type Limits } from '../domain/selection';
import { parseFraction } from '../domain/wording';
import { checkOutput } from '../platform/output';
import { numberOption, withImagesOption, type CommonOptions } from './options';
import { ruleIn, withCorrectionRule } from './correction-options';
import { scoresOption, type ScoresOption } from './score-options';

export interface OutputOptions extends CommonOptions {
  out: string;
  force: boolean;
  imageRoot?: string;
}

export interface WritingOptions extends OutputOptions, ExportOptions, Partial<CorrectionRule>, ScoresOption {
  where: string;
  exclude?: string[];
  keepEvalSets: boolean;
  corrections: boolean;
  remeasured?: true | string;
  sha256: boolean;
}

export function ratioOption(text: string): number {
  const ratio = parseFraction(text);
  const fault = ratioFault(ratio);
  if (fault) throw new InvalidArgumentError(fault);
  return ratio;
}

export function withOutputOptions(command: Command): Command {
  return command
    .option('--force', 'replace what exists', false)
    .option(
      '--image-root <dir>',
      'the "root" of the trainer\'s meta file (default: where the images are found)',
    );
}

export function withWritingOptions(command: Command): Command {
  command
    .addOption(
      new Option('--labels <kind>', 'for prm and trl: whether the score is above the threshold, or the score')
        .choices(labelKinds)
        .default(defaultExport.labels),
    )
    .option(
      '--threshold <score>',
      'a step above this is positive',
      numberOption(0, 1),
      defaultExport.threshold,
    )
    .addOption(
      new Option('--target <target>', 'for conversations').choices(targets).default(defaultExport.target),
    )
    .option('--early-stop', 'cut each rollout after its first negative step', false)
    .option('--where <filter>', 'take only the rollouts that match this filter', '')
    .addOption(scoresOption('the score set that --where reads'))
    .option(
      '--exclude <path>',
      'leave out every rollout that shares a question with this eval file (repeatable)',
      (path, earlier: string[] = []) => [...earlier, resolve(path)],
    )
    .option('--keep-eval-sets', "do not leave out the questions of the projects' eval sets", false)
    .option('--remeasured [model]', "use re-measured scores in place of the files'")
    .option('--corrections', 'let human labels override MC scores', false);
  withOutputOptions(withImagesOption(withCorrectionRule(command)));
  return command.option(
    '--sha256',
    "once the export is in place, add each input's SHA-256 to the manifest",
    false,
  );
}

export function limitsIn(options: WritingOptions, workbench: Workbench): Limits {
  return {
    filter: options.where,
    excludeFiles: options.exclude ?? [],
    excludeEvalSets: !options.keepEvalSets,
    corrections: options.corrections && ruleIn(options, workbench),
    remeasured: options.remeasured ?? false,
  };
}

/** Refuses what it can before anything is read. */
export function requestIn(given: WritingOptions, paths: string[]): ExportRequest {
  const { out, force, imageRoot, sha256, format, labels, threshold, target, earlyStop } = given;
  const options = { format, labels, threshold, target, earlyStop };
  checkExportOptions(options);
  checkOutput(resolve(out), { inputs: paths, force });
  return { out, force, imageRoot, sha256, options };
}
