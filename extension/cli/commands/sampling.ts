import type { Command } from 'commander';

export function addSamplingCommands(program: Command): void {
  void program;
}
