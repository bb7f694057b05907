import { UserError } from '../../domain/errors';
import type { Protocol } from '../prompts/protocol';
import type { LabelLogs } from './routes/route';

/** vLLM writes this for minus infinity and for a token that it has no entry for. */
const noProbability = -9999;

/** The sum of each label's probability times its worth. */
export function stepScore(logs: LabelLogs, { head, labels }: Protocol): number {
  const known = Object.keys(labels).map((label, at) => {
    const log = logs[at] ?? NaN;
    if (Number.isFinite(log) && log > noProbability) return log;
    throw new UserError(
      `The server gave no finite probability for the label "${label}". It may be too old to take logprob_token_ids, or the model may overflow its --dtype.`,
    );
  });
  const shift = head === 'labels' ? Math.max(...known) : 0;
  const weights = known.map((log) => Math.exp(log - shift));
  const whole = head === 'labels' ? weights.reduce((a, b) => a + b) : 1;
  return Math.min(1, Object.values(labels).reduce((sum, worth, at) => sum + worth * weights[at], 0) / whole);
}
