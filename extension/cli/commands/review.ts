import type { Command } from 'commander';
import { describeCorrections, describeRule, type CorrectionRule } from '../../domain/review/corrections';
import { inContext } from '../context';
import { subcommand, type CommonOptions } from '../options';
import { ruleIn, withCorrectionRule } from '../correction-options';
import { print } from '../output';
import { addNoiseCommand } from './noise';

type CorrectionsOptions = CommonOptions & Partial<CorrectionRule> & { out?: string; force: boolean };

function addCorrectionsCommand(program: Command): void {
  withCorrectionRule(
    subcommand(
      program,
      'corrections <paths...>',
      'say which MC scores human labels change, and write them as a patch',
    ),
  )
    .option('--out <file>', 'write the patch, as JSON Lines')
    .option('--force', 'replace the file if it exists', false)
    .action((paths: string[], options: CorrectionsOptions) =>
      inContext(options, async ({ job, open, workbench }) => {
        const { correctedScores, exportPatch } = await import('../../app/review/corrections');
        const [dataset, rule, { out, force }] = [await open(paths), ruleIn(options, workbench), options];
        const preview =
          out === undefined
            ? (await correctedScores(dataset, job, rule)).preview
            : await exportPatch(dataset, { out, force, rule }, job);
        const lines = [
          describeCorrections(preview),
          describeRule(rule),
          out === undefined ? [] : `Wrote ${out}.`,
        ];
        print(options, preview, lines.flat().join('\n'));
      }),
    );
}

export function addReviewCommands(program: Command): void {
  addNoiseCommand(program);
  addCorrectionsCommand(program);
}
