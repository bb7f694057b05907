import type { ScoreSet } from '../../domain/score-set';
import type { Backend, Scorer } from '../../scorer/backend';
import { digestOf } from '../../scorer/checkpoint/fingerprint';
import type { Protocol } from '../../scorer/prompts/protocol';

const meanings: Record<Protocol['meaning'], string> = {
  step: 'P(this step is correct)',
  cumulative: 'Cumulative: P(all steps so far are correct)',
  advantage: 'Advantage: 1 if the step helps, 0.5 if it changes nothing, 0 if it harms',
};

export function meaningOf({ meaning, baseline }: Protocol): string {
  return `${meanings[meaning]}${baseline ? ', as an untrained judge guesses it' : ''}`;
}

/** Raise this when the same model, protocol and rollout would get another score. */
const scorerVersion = 2;

/** The key holds all that decides a score and nothing of the machine, so shards from anywhere fall into one set. */
export function scoreSetOf({ name, protocol }: Backend, { identity, variant }: Scorer): ScoreSet {
  const decisive = Object.entries({ ...protocol, name: '', title: '' })
    .filter(([, value]) => value !== undefined)
    .sort(([a], [b]) => (a < b ? -1 : 1));
  return {
    key: digestOf([scorerVersion, identity, decisive]),
    name: `${name} (${protocol.name}${protocol.baseline ? ' baseline' : ''}, ${variant})`,
    kind: protocol.baseline ? 'baseline' : 'model',
    meaning: meaningOf(protocol),
  };
}
