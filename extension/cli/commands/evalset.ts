import type { Command } from 'commander';

export function addEvalsetCommands(program: Command): void {
  void program;
}
