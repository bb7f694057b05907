import { InvalidArgumentError, Option, type Command } from 'commander';
import type { Shard } from '../../app/scoring/question-batches';
import { subcommand, withImagesOption } from '../options';
import { scoreFormatOption, scoresOption } from '../score-options';

const actions = (): Promise<typeof import('./scoring-actions')> => import('./scoring-actions');

function shardOption(text: string): Shard {
  const [index, count] = /^(\d+)\/(\d+)$/.exec(text.trim())?.slice(1).map(Number) ?? [];
  if (count > 0 && index <= count) return { index, count };
  throw new InvalidArgumentError('It must be I/N, with I from 0 to N − 1, or from 1 to N.');
}

/** `conflicts` would also refuse a PRM_LENS_CUDA that is set for other jobs. */
function refuseCudaWithEndpoint(command: Command): void {
  if (command.getOptionValue('endpoint') && command.getOptionValueSource('cuda') === 'cli')
    command.error("error: option '--endpoint <url>' cannot be used with option '--cuda <dir>'");
}

function withModelOptions(command: Command): Command {
  return command
    .addOption(
      new Option('--endpoint <url>', 'a vLLM or SGLang server that runs the model; repeat it for several')
        .argParser((url, earlier: string[] = []) => [...earlier, url])
        .conflicts(['base', 'device', 'precision']),
    )
    .addHelpText('after', '\nA key, if the servers want one, is read from PRM_LENS_API_KEY.')
    .hook('preAction', refuseCudaWithEndpoint)
    .option('--base <dir-or-id>', "a LoRA adapter's base model (default: the one that it names)")
    .option('--protocol <name-or-file>', 'how the model is asked (default: detected from the checkpoint)')
    .addOption(
      new Option('--device <device>', 'gpu fails where there is none')
        .choices(['auto', 'gpu', 'cpu'])
        .default('auto'),
    )
    .addOption(
      new Option('--precision <precision>', 'default: fp16 on a GPU, fp32 on the CPU').choices([
        'fp32',
        'fp16',
        'int8',
      ]),
    )
    .addOption(
      new Option(
        '--cuda <dir>',
        "a folder with onnxruntime's CUDA libraries, such as a Python environment",
      ).env('PRM_LENS_CUDA'),
    );
}

type Actions = Awaited<ReturnType<typeof actions>>;

/** The scorer's libraries load only when one of these commands runs. */
function lazily<Name extends keyof Actions>(name: Name): (...args: unknown[]) => Promise<void> {
  return async (...args) => ((await actions())[name] as (...args: unknown[]) => Promise<void>)(...args);
}

export function addScoringCommands(program: Command): void {
  const score = subcommand(program, 'score <paths...>', 'score each step with a process reward model', {
    starts: true,
  }).requiredOption(
    '--model <dir-or-id>',
    "a checkpoint or LoRA adapter folder, a hub id, or a server's name for a model",
  );
  withImagesOption(withModelOptions(score))
    .option('--where <filter>', 'score only the rollouts that match')
    .addOption(scoresOption('the score set that --where reads'))
    .option(
      '--shard <I/N>',
      "score one of N parts, each of which keeps a question's rollouts together",
      shardOption,
    )
    .option('--out <file>', "write the scores to this file, and not to the project's database")
    .addOption(scoreFormatOption())
    .option('--force', 'score again what has scores already, and replace the file if it exists', false)
    .action(lazily('score'));

  const models = program.command('models').description('list, fetch and check models');
  subcommand(models, 'list', 'list the known public models and the built-in protocols').action(
    lazily('listModels'),
  );
  withModelOptions(
    subcommand(
      models,
      'prepare <dir-or-id>',
      'download and convert a model, or check its server, and show its protocol and the device',
    ),
  ).action(lazily('prepareModel'));
  subcommand(models, 'fetch-cuda', 'download the libraries that scoring on CUDA needs').action(
    lazily('fetchCuda'),
  );
}
