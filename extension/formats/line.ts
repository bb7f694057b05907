import { isUtf8 } from 'node:buffer';
import { UserError } from '../domain/errors';
import type { Rollout } from '../domain/rollout';
import { mmPrmCandidatesFormat, searchAndLearnFormat } from './candidates';
import { conversationsFormat, dreamPrmFormat } from './conversations';
import { mappedFormat } from './field-map';
import { checkStepCount, isRecord } from './fields';
import type { Format, JsonRecord } from './format';
import { parseJsonLine } from './json-text';
import { mathShepherdFormat } from './math-shepherd';
import { omegaPrmFormat } from './omega-prm';
import { prmFormat } from './prm';
import { prm800kFormat } from './prm800k';
import { processBenchFormat } from './process-bench';
import { rawFormat } from './raw';
import { solutionsFormat } from './solutions';
import { stepwiseFormat } from './stepwise';
import { visualProcessBenchFormat } from './visual-process-bench';
import { wholeDatasetCause } from './whole-dataset';

/** The first that recognises a row reads it. */
const formats: Format[] = [
  rawFormat,
  mappedFormat,
  visualProcessBenchFormat,
  prmFormat,
  dreamPrmFormat,
  conversationsFormat,
  processBenchFormat,
  prm800kFormat,
  mathShepherdFormat,
  mmPrmCandidatesFormat,
  stepwiseFormat,
  searchAndLearnFormat,
  omegaPrmFormat,
  solutionsFormat,
];

export function parseRecord(line: Buffer): JsonRecord {
  if (!isUtf8(line)) throw new UserError('it is not UTF-8 text, or is cut short inside a character');
  // trim() also takes a byte-order mark, which files joined with cat have on inner lines too.
  const value = parseJsonLine(line.toString().trim());
  if (!isRecord(value)) throw new UserError('it is not a JSON object');
  return value;
}

function formatOf(record: JsonRecord): Format | undefined {
  return formats.find((format) => format.recognises(record));
}

function readByFormat(record: JsonRecord): { format: string; rollouts: Rollout[] } {
  const format = formatOf(record);
  if (!format) {
    const fields = Object.keys(record).slice(0, 20).join(', ') || 'none';
    throw new UserError(`its format is unknown; its fields are ${fields}`, 'unknown-format');
  }
  const rollouts = format.read(record);
  for (const { steps } of rollouts) {
    if (steps.length === 0) throw new UserError('it has no steps');
    checkStepCount(steps.length);
  }
  return { format: format.name, rollouts };
}

export function readRecord(record: JsonRecord): { format: string; rollouts: Rollout[] } {
  try {
    return readByFormat(record);
  } catch (error) {
    const cause = wholeDatasetCause(record, (row) => !!formatOf(row));
    throw cause ? new UserError(cause) : error;
  }
}
