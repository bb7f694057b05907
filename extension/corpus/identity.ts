import { hash } from 'node:crypto';
import { strip } from '../domain/python-text';
import type { Rollout, RolloutId, RolloutText } from '../domain/rollout';

// Labels are stored under these keys. Changing how one is computed needs a migration.

function digest(parts: string[]): string {
  let framed = '';
  for (const part of parts) framed += `${part.length}:${part}`;
  return hash('sha256', framed).slice(0, 32);
}

export function portablePath(path: string): string {
  return path.replaceAll('\\', '/').replace(/^(\.\/)+/, '');
}

/** Shared by all rollouts of one question. The images count, since some questions are only in the picture. */
export function questionKey({ question, images }: Pick<Rollout, 'question' | 'images'>): string {
  return digest([strip(question), ...images.map(portablePath)]);
}

/** Scores and labels are left out and text is trimmed, so the id survives a subset and a change of format. */
export function rolloutId(rollout: RolloutText, question = questionKey(rollout)): RolloutId {
  return digest([question, ...rollout.steps.map((step) => strip(step.text))]);
}
