import type { RolloutView } from '../../../extension/protocol/views';

const names = { model: 'model', imported: 'model', baseline: 'baseline', synthetic: 'synthetic' };

/** One word for where the steps' scores came from. What no trained model gave is never called a model's. */
export function scorerName({ scores }: RolloutView): string {
  const chosen = scores?.find((entry) => entry.chosen && entry.scores);
  return chosen ? names[chosen.set.kind] : 'file score';
}
