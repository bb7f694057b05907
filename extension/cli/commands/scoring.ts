import type { Command } from 'commander';

export function addScoringCommands(program: Command): void {
  void program;
}
