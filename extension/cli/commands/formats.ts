import { Option, type Command } from 'commander';
import {
  describeFieldMap,
  describeMapping,
  mappedParts,
  type FieldMap,
  type FieldSurvey,
} from '../../domain/field-map';
import { plural } from '../../domain/wording';
import { inContext } from '../context';
import { subcommand, type CommonOptions } from '../options';
import { print } from '../output';

function surveyText({ file, fields, current }: FieldSurvey): string {
  const width = Math.max(...fields.map(({ path }) => path.length));
  return [
    `The fields of ${file}:`,
    ...fields.map(({ path, kind, example }) => `  ${path.padEnd(width)}  ${kind.padEnd(7)}  ${example}`),
    current
      ? `It takes ${describeFieldMap(current)}.`
      : 'Run this again with --question and --steps, and with --images, --answer, --scores or --labels if it has them.',
  ].join('\n');
}

export function addFormatsCommands(program: Command): void {
  subcommand(program, 'map <paths...>', 'list the fields of an unknown format, or say once what they hold', {
    starts: true,
  })
    .option('--question <field>', 'the question; reach into objects with dots, as in task.text')
    .option('--steps <field>', 'a list of steps, or one text to cut at blank lines')
    .option('--images <field>', 'an image path, or a list of them')
    .option('--answer <field>', 'the reference answer')
    .option('--scores <field>', 'an MC score from 0 to 1 for each step')
    .option('--labels <field>', 'a label for each step: 1, 0, -1, true, false, + or -')
    .addOption(new Option('--zero <meaning>', 'what a label of 0 means').choices(['negative', 'neutral']))
    .action(
      (paths: string[], options: Omit<CommonOptions, 'images'> & Partial<FieldMap>, command: Command) => {
        const { project, json, question, steps, images, answer, scores, labels, zero } = options;
        const map = question && steps ? { question, steps, images, answer, scores, labels, zero } : undefined;
        if (!map && mappedParts.some((part) => options[part] !== undefined))
          command.error('error: a mapping needs both --question and --steps');
        return inContext({ project, dataPaths: paths }, async ({ workbench, job }) => {
          const { mapFields, surveyFields } = await import('../../app/formats/mapping');
          if (map) {
            const outcome = await mapFields(workbench, paths, map, job);
            print({ json }, outcome, describeMapping(map, outcome));
          } else {
            const survey = await surveyFields(workbench, paths, job);
            print({ json }, survey, surveyText(survey));
          }
        });
      },
    );

  subcommand(
    program,
    'unpack <paths...>',
    'write a packed data set as JSON Lines, with its embedded images as files',
  )
    .requiredOption('--out <dir>', 'the new folder to write')
    .action((paths: string[], options: CommonOptions & { out: string }) =>
      inContext(options, async ({ job }) => {
        const written = await (
          await import('../../app/formats/unpacking')
        ).unpackInto(paths, options.out, job);
        print(options, written, `Wrote ${plural(written.files, 'file')} of JSON Lines to ${written.folder}.`);
      }),
    );
}
