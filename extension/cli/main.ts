#!/usr/bin/env node
import { Command, CommanderError } from 'commander';
import { version } from '../../package.json';
import { isCancellation, messageOf, UserError } from '../domain/errors';
import { warn } from './output';

const program = new Command('prm-lens')
  .description(
    'Inspect, label, score and select step-labelled rollouts for multimodal process reward models.',
  )
  .version(version)
  .addHelpText(
    'after',
    '\nExit codes: 0 done, 1 failed, 2 wrong usage, 3 scored only in part, 130 cancelled.',
  )
  .exitOverride();

const groups: (() => Promise<(program: Command) => void>)[] = [
  async () => (await import('./commands/select')).addSelectCommands,
  async () => (await import('./commands/list')).addListCommand,
  async () => (await import('./commands/labels')).addLabelsCommands,
  async () => (await import('./commands/scoring')).addScoringCommands,
  async () => (await import('./commands/scores')).addScoresCommands,
  async () => (await import('./commands/evaluation')).addEvalCommand,
  async () => (await import('./commands/review')).addReviewCommands,
  async () => (await import('./commands/evalset')).addEvalsetCommands,
  async () => (await import('./commands/sampling')).addSamplingCommands,
  async () => (await import('./commands/formats')).addFormatsCommands,
];

// Loading is most of a short run, so it ends with the group that has the command.
for (const load of groups) {
  (await load())(program);
  if (program.commands.some((command) => command.name() === process.argv[2])) break;
}

function exitCodeOf(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : 2;
  if (isCancellation(error)) {
    warn('Cancelled.');
    return 130;
  }
  // The system's own errors, such as a full disk, name their cause too. Anything else is a bug, and needs its stack.
  const expected = error instanceof UserError || !(error instanceof Error) || 'syscall' in error;
  warn(`prm-lens: ${expected ? messageOf(error) : error.stack}`);
  return 1;
}

// A reader such as `head` may leave early.
process.stdout.on('error', (error: NodeJS.ErrnoException) =>
  process.exit(error.code === 'EPIPE' ? 0 : exitCodeOf(error)),
);

const code = await program
  .parseAsync(process.argv.slice(2), { from: 'user' })
  .then(() => process.exitCode, exitCodeOf);
// Idle worker threads would keep the process alive. The empty writes wait for what is still on its way out.
process.stderr.write('', () => process.stdout.write('', () => process.exit(code)));
