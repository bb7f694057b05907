import { Option, type Command } from 'commander';
import type { Workbench } from '../app/workbench';
import { neutralRules, type CorrectionRule } from '../domain/review/corrections';

/** The parsed options hold the parts of a `CorrectionRule` that were given. */
export function withCorrectionRule(command: Command): Command {
  return command
    .addOption(
      new Option(
        '--neutral <rule>',
        "in corrections, what becomes of a neutral step (default: the project's setting, else keep)",
      ).choices(neutralRules),
    )
    .option(
      '--annotators <rule>',
      "in corrections, whose labels hold: majority, unanimous, or an annotator's name (default: the project's setting, else majority)",
    );
}

export function ruleIn(
  { neutral, annotators }: Partial<CorrectionRule>,
  { settings }: Workbench,
): CorrectionRule {
  return { neutral: neutral ?? settings.correctNeutral, annotators: annotators ?? settings.correctBy };
}
