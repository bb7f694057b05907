import { Option } from 'commander';
import type { ScoreFormat } from '../app/scoring/score-files';

export interface ScoresOption {
  /** A score set's name or key. */
  scores?: string;
}

export interface ScoreOutputOptions {
  out?: string;
  format?: ScoreFormat;
  force: boolean;
}

export function scoresOption(purpose: string): Option {
  return new Option('--scores <name-or-key>', `${purpose} (needed where several have scores for the data)`);
}

export function scoreFormatOption(): Option {
  return new Option('--format <format>', "ours (the default), or the BIS evaluator's predictions").choices([
    'jsonl',
    'bis-eval',
  ]);
}
