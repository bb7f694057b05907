import { existsSync } from 'node:fs';
import { InvalidArgumentError, type Command } from 'commander';
import { UserError } from '../domain/errors';
import { parseFraction } from '../domain/wording';

export interface CommonOptions {
  project?: string;
  json?: boolean;
  images?: string[];
  /** The data sets that the command was given, from which its project may be found. */
  dataPaths?: string[];
}

/** A subcommand with the options that all have. Its project must exist, unless it `starts` one by storing in it. */
export function subcommand(
  parent: Command,
  usage: string,
  description: string,
  { starts = false } = {},
): Command {
  return parent
    .command(usage)
    .description(description)
    .option(
      '--project <dir>',
      'the folder that holds .prm-lens (default: the nearest upward from here, else from the data, else this one)',
    )
    .option('--json', 'print the result as JSON')
    .hook('preAction', (command) => {
      const { project, data } = command.opts<CommonOptions & { data?: string[] }>();
      const paths = command.registeredArguments.findIndex((argument) => argument.name() === 'paths');
      command.setOptionValue('dataPaths', command.processedArgs[paths] ?? data);
      // A mistyped project would pass for one without labels, corrections or eval sets.
      if (!starts && project !== undefined && !existsSync(project))
        throw new UserError(`--project ${project} does not exist.`);
    });
}

export function withImagesOption(command: Command): Command {
  return command.option(
    '--images <dir>',
    'also look for images in this folder or zip (repeatable)',
    (folder, earlier: string[] = []) => [...earlier, folder],
  );
}

/** An option's parser for a number within bounds, typed as `0.25`, `25%` or `1/4`. */
export function numberOption(min: number, max: number, { whole = false } = {}): (text: string) => number {
  return (text) => {
    const value = parseFraction(text);
    if (value >= min && value <= max && (!whole || Number.isInteger(value))) return value;
    throw new InvalidArgumentError(
      `It must be a ${whole ? 'whole ' : ''}number ${max === Infinity ? `of at least ${min}` : `from ${min} to ${max}`}.`,
    );
  };
}
