import { Option, type Command } from 'commander';
import { defaultCorrectionRule, neutralRules, type CorrectionRule } from '../domain/review/corrections';

/** The parsed options hold a `CorrectionRule`. */
export function withCorrectionRule(command: Command): Command {
  return command
    .addOption(
      new Option('--neutral <rule>', 'in corrections, what becomes of a neutral step')
        .choices(neutralRules)
        .default(defaultCorrectionRule.neutral),
    )
    .option(
      '--annotators <rule>',
      "in corrections, whose labels hold: majority, unanimous, or an annotator's name",
      defaultCorrectionRule.annotators,
    );
}

export function ruleIn({ neutral, annotators }: CorrectionRule): CorrectionRule {
  return { neutral, annotators };
}
