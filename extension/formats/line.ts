import { messageOf, UserError } from '../domain/errors';
import type { Rollout } from '../domain/rollout';
import { conversationsFormat } from './conversations';
import { isRecord } from './fields';
import type { Format, JsonRecord } from './format';
import { limits } from './limits';
import { prmFormat } from './prm';
import { rawFormat } from './raw';
import { visualProcessBenchFormat } from './visual-process-bench';

/** The first that recognises a row reads it. */
const formats: Format[] = [rawFormat, visualProcessBenchFormat, prmFormat, conversationsFormat];

/** Python writes NaN and Infinity bare. They are read as null, which is no value. */
export function parsePythonJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    if (!/NaN|Infinity/.test(text)) throw error;
    return JSON.parse(
      text.replace(/"[^"\\]*(?:\\.[^"\\]*)*"?|NaN|-?Infinity/g, (token) =>
        token[0] === '"' ? token : 'null',
      ),
    );
  }
}

export function parseRecord(line: Buffer): JsonRecord {
  let value: unknown;
  try {
    // trim() also takes a byte-order mark, which files joined with cat have on inner lines too.
    value = parsePythonJson(line.toString().trim());
  } catch (error) {
    throw new UserError(`it is not valid JSON (${messageOf(error)})`);
  }
  if (!isRecord(value)) throw new UserError('it is not a JSON object');
  return value;
}

export function readRecord(record: JsonRecord): { format: string; rollouts: Rollout[] } {
  const format = formats.find((candidate) => candidate.recognises(record));
  if (!format) {
    throw new UserError(
      `its format is unknown; its fields are ${Object.keys(record).slice(0, 20).join(', ') || 'none'}`,
    );
  }
  const rollouts = format.read(record);
  if (rollouts.length > limits.rolloutsInLine) {
    throw new UserError(`it has ${rollouts.length} solutions, and the limit is ${limits.rolloutsInLine}`);
  }
  for (const { steps } of rollouts) {
    if (steps.length === 0) throw new UserError('it has no steps');
    if (steps.length > limits.stepsInRollout) {
      throw new UserError(`it has ${steps.length} steps, and the limit is ${limits.stepsInRollout}`);
    }
  }
  return { format: format.name, rollouts };
}
