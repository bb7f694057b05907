import { Option, type Command } from 'commander';
import {
  balances,
  defaultGoldFromFile,
  defaultPlan,
  maxSetSize,
  parseNames,
} from '../../domain/evalset/options';
import { maxSeed } from '../../domain/random';
import { inContext, type CliContext } from '../context';
import { numberOption, subcommand, withImagesOption, type CommonOptions } from '../options';
import { scoresOption } from '../score-options';

type Actions = typeof import('../evalset/actions');

/** The use cases load only when one runs, which keeps every other command's start quick. */
function running<Arguments extends unknown[]>(
  pick: (actions: Actions) => (context: CliContext, ...args: Arguments) => void | Promise<void>,
): (...args: unknown[]) => Promise<void> {
  return (...args) =>
    inContext(args.at(-2) as CommonOptions, async (context) =>
      pick(await import('../evalset/actions'))(context, ...(args as Arguments)),
    );
}

const whole = (min: number, max = Infinity): ((text: string) => number) =>
  numberOption(min, max, { whole: true });
const repeated = (value: string, earlier: string[] = []): string[] => [...earlier, value];
const names = (text: string, earlier: string[] = []): string[] => [...earlier, ...parseNames(text)];

function addPlanCommand(evalset: Command): void {
  withImagesOption(
    subcommand(evalset, 'plan <paths...>', 'draw a new set, and share it out among annotators', {
      starts: true,
    }),
  )
    .requiredOption('--name <name>', "the set's name")
    .requiredOption('--annotators <names>', 'their names, with commas between', names)
    .option('--size <rollouts>', 'how many to draw', whole(1, maxSetSize), defaultPlan.size)
    .option('--where <filter>', 'draw only from the rollouts that match', defaultPlan.filter)
    .addOption(scoresOption('the score set that --where reads'))
    .addOption(
      new Option('--balance <by>', 'draw equally from each').choices(balances).default(defaultPlan.balance),
    )
    .option('--seed <n>', 'the same seed draws the same set', whole(0, maxSeed), defaultPlan.seed)
    .option('--dev <share>', 'the share for dev.jsonl, by question', numberOption(0, 0.9), defaultPlan.dev)
    .option('--against <path>', 'a training corpus whose questions are kept out (repeatable)', repeated)
    .option(
      '--overlap <n>',
      `annotators for each rollout, such as 1.2 (default: ${defaultPlan.overlap})`,
      numberOption(1, Infinity),
    )
    .option('--split-size <rollouts>', 'how many are audited together', whole(1), defaultPlan.splitSize)
    .option(
      '--gold <rollouts>',
      `hidden gold items (default: none, or ${defaultGoldFromFile} with --gold-from)`,
      whole(0, maxSetSize),
    )
    .option('--gold-from <file>', 'labelled rollouts to take them from; else you answer them in the editor')
    .option('--guideline <file>', 'Markdown, in place of the default guideline')
    .action(running((actions) => actions.plan));
}

export function addEvalsetCommands(program: Command): void {
  const evalset = program.command('evalset').description('build an eval set with a team of annotators');
  addPlanCommand(evalset);
  subcommand(evalset, 'list', "list the project's sets").action(running((actions) => actions.list));
  subcommand(evalset, 'guideline <set>', 'print the guideline, or publish its next version')
    .option('--from <file>', 'publish this text')
    .action(running((actions) => actions.guideline));
  subcommand(evalset, 'pack <set>', "write each annotator's pack")
    .requiredOption('--out <dir>', 'the folder to write them to')
    .option('--annotators <names>', 'only theirs', names)
    .option('--force', 'replace packs that exist', false)
    .action(running((actions) => actions.pack));
  subcommand(evalset, 'unpack <pack>', 'copy a pack into the project, as opening it in the editor does', {
    starts: true,
  }).action(running((actions) => actions.unpack));
  subcommand(evalset, 'return <set>', "write an annotator's labels for the lead")
    .requiredOption('--out <file>', 'the file to write')
    .option('--annotator <name>', 'whose, where the project has several')
    .option('--force', 'replace the file if it exists', false)
    .action(running((actions) => actions.returnLabels));
  subcommand(
    evalset,
    'import <set> <files...>',
    'merge returned labels; doing it twice changes nothing',
  ).action(running((actions) => actions.importLabels));
  subcommand(evalset, 'status <set>', 'show progress, splits, agreement and what blocks the export').action(
    running((actions) => actions.status),
  );
  subcommand(
    evalset,
    'audit <set> <split>',
    'print the audit sample of a split such as annotator-a/1, or judge it',
  )
    .addOption(new Option('--accept', 'accept the split').conflicts('sendBack'))
    .option('--send-back <note>', 'send it back, with a note for its annotator')
    .action(running((actions) => actions.audit));
  subcommand(evalset, 'adjudicate <set>', 'print the disputed steps, or settle some')
    .option('--decide <step=label>', 'such as 12.3=negative, for rollout 12, step 3 (repeatable)', repeated)
    .option('--majority', 'settle each dispute that has a majority; ties stay open')
    .addOption(
      new Option('--undo-majority', 'reopen the steps that a majority settled').conflicts('majority'),
    )
    .option('--open', 'also print the unlabelled steps, and those in splits that were sent back')
    .action(running((actions) => actions.adjudicate));
  subcommand(
    evalset,
    'export <set>',
    "write test.jsonl, images and a data card in VisualProcessBench's layout",
  )
    .requiredOption('--out <dir>', 'a new or empty folder')
    .option('--leave-out', 'leave out the rollouts with an unlabelled or unsettled step', false)
    .action(running((actions) => actions.exportLabels));
  subcommand(
    evalset,
    'restore <set>',
    "bring back lost files, votes and decisions from the set's backup",
  ).action(running((actions) => actions.restore));

  subcommand(
    program,
    'agreement <files...>',
    "Krippendorff's α and Cohen's κ, from one file for each annotator",
  ).action(running((actions) => actions.agreement));
}
