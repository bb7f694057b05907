import type { Command } from 'commander';

export function addFormatsCommands(program: Command): void {
  void program;
}
