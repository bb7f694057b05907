import type { Command } from 'commander';

export function addSelectCommands(program: Command): void {
  void program;
}
