import type { ScoreSet } from '../../domain/score-set';
import { digestOf } from '../../scorer/checkpoint/fingerprint';
import type { Protocol } from '../../scorer/prompts/protocol';
import type { Scorer } from '../../scorer/scorer';

const meanings: Record<Protocol['meaning'], string> = {
  step: 'P(this step is correct)',
  cumulative: 'Cumulative: P(all steps so far are correct)',
  advantage: 'Advantage: 1 if the step helps, 0.5 if it changes nothing, 0 if it harms',
};

export function meaningOf({ meaning, baseline }: Protocol): string {
  return `${meanings[meaning]}${baseline ? ', as an untrained judge guesses it' : ''}`;
}

/** The key holds all that decides a score and nothing of the machine, so shards from anywhere fall into one set. */
export function scoreSetOf({ model, device }: Pick<Scorer, 'model' | 'device'>): ScoreSet {
  const { protocol } = model;
  const decisive = Object.entries({ ...protocol, name: '', title: '' }).sort(([a], [b]) => (a < b ? -1 : 1));
  return {
    key: digestOf([model.fingerprint, decisive, device.precision]),
    name: `${model.name} (${protocol.baseline ? 'judge baseline' : protocol.name}, ${device.precision})`,
    kind: protocol.baseline ? 'baseline' : 'model',
    meaning: meaningOf(protocol),
  };
}
